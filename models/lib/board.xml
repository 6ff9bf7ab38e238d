<?xml version="1.0" encoding="UTF-8"?>
<!-- Plays the real board of spacecraft-hil.xml: a module's computer and router, on the far side of the bridges. -->
<Model format="1" name="board">
  <Pacing name="pacing" tolerance="10 ms"/>
  <bridge.Tether name="tether"/>

  <qemu.Obc name="obc" board="zynq7000" firmware="firmware/flight-wheels.elf" memory="16" quantum="100 us"/>
  <bridge.Signals name="supply" outputs="powered:boolean"/>
  <Connector from="supply:powered" to="obc:powered"/>

  <spacewire.Router name="router" ports="3" timeout="1 ms"/>
  <bridge.SpaceWire name="port2"/>
  <bridge.SpaceWire name="port3"/>
  <Connector from="obc:spw" to="router:port1"/>
  <Connector from="router:port2" to="port2:spw"/>
  <Connector from="router:port3" to="port3:spw"/>

  <can.Bus name="can" bitrate="1 Mbit/s"/>
  <bridge.Can name="can0" protocol="cannelloni"/>
  <Connector from="obc:can0" to="can:nodes"/>
  <Connector from="can0:can" to="can:nodes"/>

  <bridge.Serial name="uart1"/>
  <Connector from="obc:uart1" to="uart1:uart"/>
</Model>
