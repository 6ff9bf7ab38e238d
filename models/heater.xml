<?xml version="1.0" encoding="UTF-8"?>
<!-- A room, as an FMU, under a PID controller. After a second the demand rises from 15 to 20 degrees Celsius. -->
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
  <Recorder select="demand:out room:T pid/**:out" every="100 ms"/>
</Model>
