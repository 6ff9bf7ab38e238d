<?xml version="1.0" encoding="UTF-8"?>
<!-- A room, as an FMU, under a PID controller. After a second the demand rises from 15 to 20 degrees Celsius.
     Later a window is opened, and for a while the sensor sticks. -->
<Model format="1" name="heater" stop="60 s" seed="1">
  <signal.Step name="demand" at="1 s" before="288.15" after="293.15" unit="K"/>
  <fmi.Fmu name="room" file="Room.fmu" period="10 ms">
    <Set path=":mass" value="2 t"/>
  </fmi.Fmu>
  <Include name="pid" file="lib/pid.xml">
    <Set path="gain:k" value="3"/>
    <Set path="law:kp" value="400"/>
    <Set path="law:ki" value="60"/>
    <Set path="law:outUnit" value="W"/>
    <Set path="law:min" value="0 W"/>
    <Set path="law:max" value="3 kW"/>
    <Set path="law:initial" value="400 W"/>
  </Include>
  <Connector from="demand:out" to="pid:setpoint"/>
  <Connector from="room:T" to="pid:measured"/>
  <Connector from="pid:out" to="room:power"/>
  
  <scenario.Action name="airing" at="30 s" set="room:window" value="true"/>
  <scenario.Fault name="sensor" port="pid:measured" kind="stuck" start="42 s" end="46 s"/>

  <scenario.Check name="settles" from="20 s" to="30 s" always="abs({room:T} - 293.15) &lt; 0.5"/>
  <scenario.Check name="recovers" when="{room:T} &lt; 292.75 and {room:window}" eventually="{room:T} &gt; 292.95" within="20 s"/>
  <scenario.Check name="safe" never="{room:T} &gt; 295.15"/>

  <Recorder select="demand:out room:T pid:measured room:window sensor:active pid/**:out" every="100 ms"/>
</Model>
