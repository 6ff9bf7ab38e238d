<!-- domains.snapshot was saved from this at 50.3 ms, with something under way on each bus and in each solver. -->
<Model format="1" stop="100 ms" seed="3">
  <Node name="can">
    <can.Bus name="bus" bitrate="125 kbit/s"/>
    <can.Player name="trip" file="bus.log"/>
    <can.Controller name="listener"/>
    <Connector from="trip:can" to="bus:nodes"/>
    <Connector from="listener:can" to="bus:nodes"/>
  </Node>
  <Node name="spacewire">
    <spacewire.Source name="camera" address="02" size="1024" period="5 ms"/>
    <spacewire.Link name="in" rate="10 Mbit/s"/>
    <spacewire.Router name="router" ports="2"/>
    <spacewire.Link name="out" rate="5 Mbit/s"/>
    <spacewire.Sink name="memory"/>
    <Connector from="camera:spw" to="in:a"/>
    <Connector from="in:b" to="router:port1"/>
    <Connector from="router:port2" to="out:a"/>
    <Connector from="out:b" to="memory:spw"/>
  </Node>
  <Node name="serial">
    <ccsds.Ground name="ground" file="mission.packets"/>
    <ccsds.SerialLink name="radio" baud="9600"/>
    <serial.Uart name="terminal" baud="9600"/>
    <Connector from="ground:packets" to="radio:packets"/>
    <Connector from="radio:uart" to="terminal:uart"/>
    <scenario.Action at="45 ms" call="ground:Aim" value="mode=fine; angle=20 deg"/>
  </Node>
  <Node name="water">
    <hydraulics.Network maxStep="10 ms"/>
    <hydraulics.Reservoir name="well" level="2 m"/>
    <hydraulics.Pump name="pump" curveFlow="5 L/s" curveHead="20 m"/>
    <hydraulics.Tank name="tower" elevation="15 m" maxLevel="3 m" diameter="0.1 m"/>
    <Connector from="well:port" to="pump:inlet"/>
    <Connector from="pump:outlet" to="tower:port"/>
  </Node>
  <mechanics.World name="space" period="10 ms" gravity="0 0 0">
    <spacecraft.Orbit name="orbit" altitude="500 km" inclination="97.4 deg" epoch="2030-03-20"/>
    <mechanics.Body name="hull" mass="100 kg" inertia="10 12 15" startAngularVelocity="0.1 0.2 0.3">
      <spacecraft.Wheel name="wheel" inertia="0.02" maxTorque="0.1" maxSpeed="6000 rpm"/>
      <spacecraft.Gyro name="gyro" period="50 Hz" noise="0.001 deg/s"/>
      <spacecraft.PowerBus name="bus"/>
      <spacecraft.Battery name="battery" bus="bus" capacity="200 Wh"/>
      <spacecraft.Load name="drive" bus="bus" demand="5 W"/>
    </mechanics.Body>
  </mechanics.World>
  <continuous.Equations name="ball" period="10 ms" states="h[m]=0.02 v[m/s]" equations="der(h) = v; der(v) = -9.81">
    <continuous.Crossing name="bounce" when="h &lt; 0" reset="v = -0.8 * v"/>
  </continuous.Equations>
  <entities.World name="swarm" period="60 Hz">
    <entities.Component name="Position" columns="x:real[m]"/>
    <entities.Type name="balls" components="Position" initial="3" values="Position.x = random"/>
    <entities.System name="move" updates="Position" do="Position.x += dt"/>
  </entities.World>
  <Recorder select="can/bus:* spacewire/memory:* serial/terminal:* water/tower:level space/hull space/hull/gyro space/hull/battery ball swarm/Position:x" every="10 ms"/>
</Model>
