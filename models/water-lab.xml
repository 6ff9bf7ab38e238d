<?xml version="1.0" encoding="UTF-8"?>
<!-- A training rig from the catalog. A container feeds a small tank through a gate valve, and a pump lifts the water
     from there to a sink. Someone shuts the valve and opens the tap, so the tank empties. The forecast warns first. -->
<Model format="1" name="water-lab" stop="90 s">
  <hydraulics.Network name="network" friction="darcyWeisbach" maxStep="250 ms"/>
  <catalog.Component name="container" type="Container" at="-1.4 0 1" filling="0.9"/>
  <catalog.Component name="valve" type="GateValve" at="-0.75 0 1.03"/>
  <catalog.Component name="tank" type="Tank" at="-0.3 0 0.6"/>
  <catalog.Component name="pump" type="Pump" sheet="lab-15" at="0.25 0 0.12"/>
  <catalog.Component name="sink" type="Sink" at="1.1 0 0.8"/>
  <catalog.Route name="feed" type="Pipe" from="container:outlet" to="valve:inlet"/>
  <catalog.Route name="filler" type="Pipe" from="valve:outlet" to="tank:inlet"/>
  <catalog.Route name="suction" type="Pipe" from="tank:outlet" to="pump:inlet"/>
  <catalog.Route name="riser" type="Pipe" from="pump:outlet" to="sink:inlet"/>

  <scenario.Forecast name="forecast" checks="pump-stays-wet" period="5 s" horizon="60 s" latency="200 ms"/>

  <Node name="operator">
    <scenario.Action name="shut" at="2 s" label="valve shut" ramp="../valve:turns" value="0" over="4 s"/>
    <scenario.Action name="draw" at="10 s" label="tap opened" set="../sink:opening" value="1"/>
    <scenario.Action name="stop" at="53 s" label="pump stopped" set="../pump:speed" value="0"/>
    <scenario.Action name="open" at="60 s" label="valve opened" ramp="../valve:turns" value="6" over="4 s"/>
    <scenario.Action name="start" at="75 s" label="pump started" set="../pump:speed" value="1"/>
  </Node>

  <scenario.Check name="pump-stays-wet" label="the pump runs dry" never="{pump:dry}" mustFail="true"/>
  <scenario.Check name="calm-at-first" to="10 s" never="{forecast:warns}"/>
  <scenario.Check name="warns-first" from="10.2 s" to="10.2 s" always="{forecast:timeLeft} > 30 and {forecast:warns}"/>
  <scenario.Check name="pump-survives" never="{pump:damaged}"/>
  <scenario.Check name="runs-again" from="76 s" always="{sink:flow} > 1e-4"/>
  <scenario.Check name="water-is-conserved"
                  always="abs({container:volume} + {tank:volume} + {sink:volume} + {network:consumed} +
                              {network:leaked} + {network:spilled} - 0.275) &lt; 1e-6 * 0.005"/>

  <scene.Visitor name="visitor"/>

  <Recorder select="tank:volume sink:volume sink:flow valve:flow forecast:warns pump:dry pump:power" every="250 ms"/>
</Model>
