<?xml version="1.0" encoding="UTF-8"?>
<!-- Equipment for a module's bay: three reaction wheels, with their drive on CAN. -->
<Model format="1" name="wheel-set">
  <spacecraft.Wheel name="x" inertia="0.002" maxTorque="0.06" maxSpeed="6000 rpm" friction="2e-5" efficiency="0.8"
                    rollPitchYaw="0 90 0 deg"/>
  <spacecraft.Wheel name="y" inertia="0.002" maxTorque="0.06" maxSpeed="6000 rpm" friction="2e-5" efficiency="0.8"
                    rollPitchYaw="-90 0 0 deg"/>
  <spacecraft.Wheel name="z" inertia="0.002" maxTorque="0.06" maxSpeed="6000 rpm" friction="2e-5" efficiency="0.8"/>
  <can.DbcNode name="drive" file="module.dbc" node="Wheels"/>
  <signal.Expression name="motors" expression="x + y + z" unit="W"/>
  <Connector from="drive:Torques.X" to="x:torque"/>
  <Connector from="x:speed" to="drive:Speeds.X"/>
  <Connector from="x:power" to="motors:x"/>
  <Connector from="drive:Torques.Y" to="y:torque"/>
  <Connector from="y:speed" to="drive:Speeds.Y"/>
  <Connector from="y:power" to="motors:y"/>
  <Connector from="drive:Torques.Z" to="z:torque"/>
  <Connector from="z:speed" to="drive:Speeds.Z"/>
  <Connector from="z:power" to="motors:z"/>

  <Port name="can" of="drive:can"/>
  <Port name="powered" of="x:powered y:powered z:powered"/>
  <Port name="power" of="motors:out"/>
</Model>
