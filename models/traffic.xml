<?xml version="1.0" encoding="UTF-8"?>
<!-- A junction in SUMO, under a controller that keeps a road green for as long as vehicles approach on it, and for at
     most 40 s while others wait. Remove the connector 'control' to see the junction's fixed timing. -->
<Model format="1" name="traffic" stop="12 min" seed="1">
  <sumo.Traffic name="city" network="traffic/junction.net.xml" routes="traffic/junction.rou.xml"
                additional="traffic/junction.add.xml">
    <sumo.Detector name="north"/>
    <sumo.Detector name="east"/>
    <sumo.Detector name="south"/>
    <sumo.Detector name="west"/>
    <sumo.Detector name="exit"/>
    <sumo.Light name="lights" id="centre"/>
  </sumo.Traffic>

  <signal.StateMachine name="controller" inputs="north east south west" outputs="phase">
    <signal.State name="northSouth" set="phase = 0"/>
    <signal.State name="clearNorthSouth" set="phase = 1"/>
    <signal.State name="eastWest" set="phase = 2"/>
    <signal.State name="clearEastWest" set="phase = 3"/>
    <signal.Transition from="northSouth" to="clearNorthSouth" after="5 s" when="east + west &gt; 0 and north + south == 0"/>
    <signal.Transition from="northSouth" to="clearNorthSouth" after="40 s" when="east + west &gt; 0"/>
    <signal.Transition from="clearNorthSouth" to="eastWest" after="3 s"/>
    <signal.Transition from="eastWest" to="clearEastWest" after="5 s" when="north + south &gt; 0 and east + west == 0"/>
    <signal.Transition from="eastWest" to="clearEastWest" after="40 s" when="north + south &gt; 0"/>
    <signal.Transition from="clearEastWest" to="northSouth" after="3 s"/>
  </signal.StateMachine>
  <Connector from="city/north:vehicles" to="controller:north"/>
  <Connector from="city/east:vehicles" to="controller:east"/>
  <Connector from="city/south:vehicles" to="controller:south"/>
  <Connector from="city/west:vehicles" to="controller:west"/>
  <Connector name="control" from="controller:phase" to="city/lights:phase"/>

  <scenario.Check name="flows" from="10 min" always="{city:waited} &lt; 4.5 * {city:departed}"/>
  <scenario.Check name="empties" from="10 min" eventually="{city:running} == 0 and {city:arrived} &gt; 150"/>

  <Recorder every="1 s" select="city:running city:halting city:arrived city:waited city/lights:shownPhase city/exit:count"/>
</Model>
