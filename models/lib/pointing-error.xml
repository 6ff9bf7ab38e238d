<?xml version="1.0" encoding="UTF-8"?>
<!-- How a body really moves: its rate of turn, and the angle from its orientation to a target, which is given as turns
     about the fixed x, y and z. -->
<Model format="1" name="pointing-error">
  <signal.Constant name="roll" unit="rad"/>
  <signal.Constant name="pitch" unit="rad"/>
  <signal.Constant name="yaw" unit="rad"/>
  <signal.Split name="q" type="quaternion"/>
  <signal.Split name="spin" unit="deg/s"/>
  <signal.Expression name="error" unit="deg" expression="360 / pi * acos(min(1, abs(
      (cos(yaw / 2) * w + sin(yaw / 2) * z) * cos(pitch / 2) * cos(roll / 2) +
      (cos(yaw / 2) * x + sin(yaw / 2) * y) * cos(pitch / 2) * sin(roll / 2) +
      (cos(yaw / 2) * y - sin(yaw / 2) * x) * sin(pitch / 2) * cos(roll / 2) -
      (cos(yaw / 2) * z - sin(yaw / 2) * w) * sin(pitch / 2) * sin(roll / 2))))"/>
  <signal.Expression name="rate" unit="deg/s" expression="sqrt(x^2 + y^2 + z^2)"/>
  <Connector from="roll:out" to="error:roll"/>
  <Connector from="pitch:out" to="error:pitch"/>
  <Connector from="yaw:out" to="error:yaw"/>
  <Connector from="q:w" to="error:w"/>
  <Connector from="q:x" to="error:x"/>
  <Connector from="q:y" to="error:y"/>
  <Connector from="q:z" to="error:z"/>
  <Connector from="spin:x" to="rate:x"/>
  <Connector from="spin:y" to="rate:y"/>
  <Connector from="spin:z" to="rate:z"/>

  <Port name="orientation" of="q:in"/>
  <Port name="angularVelocity" of="spin:in"/>
</Model>
