<?xml version="1.0" encoding="UTF-8"?>
<!-- The files called run.* were made from this model by release 1.0. Never change anything in this folder. -->
<Model format="1" name="released" stop="10 s" seed="7">
  <signal.Constant name="rate" value="1"/>
  <signal.Integrator name="sum" period="500 ms"/>
  <signal.Delay name="late" delay="2 s"/>
  <signal.Noise name="noise" period="60 Hz"/>
  <Table name="table" columns="position:vector[m] label:text" rows="2"/>
  <signal.StateMachine name="mode" inputs="x">
    <signal.State name="low"/>
    <signal.State name="high"/>
    <signal.Transition from="low" to="high" when="x > 3"/>
  </signal.StateMachine>
  <signal.Gain name="spare"/>
  <Connector from="rate:out" to="sum:in"/>
  <Connector from="sum:out" to="late:in"/>
  <Connector from="sum:out" to="mode:x"/>
  <scenario.Action at="3 s" connect="noise:out" to="spare:in"/>
  <scenario.Fault name="double" port="sum:in" kind="gain" value="2" start="6 s"/>
  <scenario.Check name="rises" eventually="{mode:state} == 1 and {sum:out} > 12"/>
</Model>
