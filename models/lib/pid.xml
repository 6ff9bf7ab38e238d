<?xml version="1.0" encoding="UTF-8"?>
<!-- A PID controller: out = law(k (setpoint - measured)). Set gain:k, and the gains, limits and period of law. -->
<Model format="1" name="pid">
  <Port name="setpoint" of="sum:a"/>
  <Port name="measured" of="invert:in"/>
  <Port name="out" of="law:out"/>

  <signal.Gain name="invert" k="-1"/>
  <signal.Sum name="sum"/>
  <signal.Gain name="gain" k="1"/>
  <signal.Pid name="law" period="10 ms" kp="1"/>

  <Connector from="invert:out" to="sum:b"/>
  <Connector from="sum:out" to="gain:in"/>
  <Connector from="gain:out" to="law:setpoint"/>
</Model>
