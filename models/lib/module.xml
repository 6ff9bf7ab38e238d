<?xml version="1.0" encoding="UTF-8"?>
<!-- One module of a spacecraft, for a weightless mechanics.World with an orbit. Three of them, a third of a turn apart
     about z, meet at their docks. Give its computer a firmware, and replace 'hull/bay' with other equipment. -->
<Model format="1" name="module">
  <mechanics.Body name="hull" mass="12 kg" inertia="0.18 0.18 0.18" at="25 0 0 cm">
    <spacecraft.Dock name="left" at="-18.75 -10.825 0 cm" rollPitchYaw="0 90 -150 deg" bus="../power" heats="../frame"
                     rate="50 Mbit/s"/>
    <spacecraft.Dock name="right" at="-18.75 10.825 0 cm" rollPitchYaw="0 90 150 deg" bus="../power" heats="../frame"
                     rate="50 Mbit/s"/>
    <spacecraft.SolarPanel name="panel" bus="../power" area="0.15" efficiency="0.28"/>
    <spacecraft.Surface name="cells" heats="../frame" area="0.15" emissivity="0.85" absorptivity="0.6"/>
    <spacecraft.Surface name="radiator" heats="../frame" area="0.25" emissivity="0.85" absorptivity="0.15"
                        rollPitchYaw="180 0 0 deg"/>
    <Include name="bay" file="radiometer.xml"/>

    <scene.Look name="shell" form="cylinder" size="34 34 30 cm" colour="#c9a227"/>
    <scene.Look name="wing" size="50 30 1 cm" at="15 0 16 cm" colour="#1c3f94"/>
    <scene.Look name="leftCollar" subject="left" form="cylinder" size="12 12 6 cm" at="-16.15 -9.325 0 cm"
                rollPitchYaw="0 90 -150 deg" colour="#999"/>
    <scene.Look name="rightCollar" subject="right" form="cylinder" size="12 12 6 cm" at="-16.15 9.325 0 cm"
                rollPitchYaw="0 90 150 deg" colour="#999"/>
    <scene.Binding look="leftCollar" value="{left/link:running}" colours="red #999"/>
    <scene.Binding look="rightCollar" value="{right/link:running}" colours="red #999"/>
  </mechanics.Body>
  <Port name="left" of="hull/left:port"/>
  <Port name="right" of="hull/right:port"/>

  <spacecraft.ThermalMass name="frame" capacity="10 kJ/K" temperature="20 degC"/>
  <spacecraft.PowerBus name="power"/>
  <spacecraft.Battery name="battery" bus="power" capacity="40 Wh" startCharge="0.8" efficiency="0.95"/>
  <spacecraft.Load name="avionics" bus="power" demand="6 W" priority="1" heats="frame"/>
  <spacecraft.Load name="equipment" bus="power" demand="3 W" heats="frame"/>
  <Connector from="avionics:powered" to="obc:powered"/>
  <Connector from="equipment:powered" to="hull/bay:powered"/>
  <Connector from="hull/bay:power" to="equipment:extra"/>

  <qemu.Obc name="obc" board="zynq7000" firmware="firmware/flight-science.elf" memory="16" quantum="100 us"/>
  <spacewire.Router name="router" ports="3" timeout="1 ms"/>
  <Connector from="obc:spw" to="router:port1"/>
  <Connector from="router:port2" to="hull/left:spw"/>
  <Connector from="router:port3" to="hull/right:spw"/>
  <Port name="ground" of="obc:uart0"/>

  <can.Bus name="can" bitrate="1 Mbit/s"/>
  <can.DbcNode name="health" file="module.dbc" node="Health"/>
  <Connector from="battery:charge" to="health:Health.Charge"/>
  <Connector from="frame:temperature" to="health:Health.Temperature"/>
  <Connector from="obc:can0" to="can:nodes"/>
  <Connector from="health:can" to="can:nodes"/>
  <Connector from="hull/bay:can" to="can:nodes"/>

  <serial.Uart name="dosimeter" message="3" period="1 s"/>
  <Connector from="obc:uart1" to="dosimeter:uart"/>
</Model>
