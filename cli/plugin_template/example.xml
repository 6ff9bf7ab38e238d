<?xml version="1.0" encoding="UTF-8"?>
<Model format="1" name="example" stop="5 s">
  <signal.Step name="target" at="1 s" before="0" after="1" unit="m"/>
  <myplugin.Follower name="follower" period="10 ms" rate="50 cm/s"/>
  <Connector from="target:out" to="follower:in"/>

  <scenario.Check name="half-way" from="2 s" to="2 s" always="abs({follower:out} - 0.5) &lt; 1e-9"/>
  <scenario.Check name="arrives" from="3 s" always="abs({follower:travelled} - 1) &lt; 1e-9"/>
  <Recorder select="target:out follower:out" every="100 ms"/>
</Model>
