<?xml version="1.0" encoding="UTF-8"?>
<!-- Equipment for a module's bay: reports on CAN the sunlight that falls along its z axis. -->
<Model format="1" name="radiometer">
  <spacecraft.ThermalMass name="sink" capacity="inf" temperature="20 degC"/>
  <spacecraft.Surface name="aperture" heats="sink" area="1 cm2"/>
  <signal.Expression name="reading" expression="powered * absorbed / 1e-4" unit="W/m2"/>
  <signal.Constant name="heater" value="2" unit="W"/>
  <can.DbcNode name="unit" file="module.dbc" node="Radiometer"/>
  <Connector from="aperture:absorbed" to="reading:absorbed"/>
  <Connector from="reading:out" to="unit:Science.Irradiance"/>

  <Port name="can" of="unit:can"/>
  <Port name="powered" of="reading:powered"/>
  <Port name="power" of="heater:out"/>
</Model>
