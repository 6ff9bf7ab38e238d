<?xml version="1.0" encoding="UTF-8"?>
<!-- The water lab as an exercise: keep the sink supplied while the instructor makes things go wrong. Serve it, as
     docs/training.md says. Left alone, it runs calmly. -->
<Model format="1" name="training" stop="5 min">
  <Include name="lab" file="water-lab.xml">
    <Set path="container:filling" value="0.91"/>
    <Set path="tank:filling" value="0.4"/>
    <Set path="sink:opening" value="0.2"/>
    <Remove path="operator"/>
    <Remove path="visitor"/>
    <Remove path="calm-at-first"/>
    <Remove path="warns-first"/>
    <Remove path="runs-again"/>
    <Set path="pump-stays-wet:mustFail" value="false"/>
  </Include>

  <!-- The valve takes its range from its hand wheel. The network would tell of leaks, and of each new solution. -->
  <live.Training name="rules" operable="lab/valve:turns lab/sink:opening=0..1 lab/pump:speed=0..1"
                 alarms="lab/forecast:warns lab/pump:dry lab/pump:damaged" hidden="lab/network"/>
  <live.Malfunction name="stuck-valve" label="The gate no longer follows its wheel" set="lab/valve:stuck" value="1"/>
  <live.Malfunction name="blocked-feed" label="Something lodges in the feed" set="lab/feed:blockage" value="1"/>
  <live.Malfunction name="burst-filler" label="The filler pipe bursts" set="lab/filler:burst" value="1"/>
  <live.Malfunction name="worn-pump" label="The impeller wears" set="lab/pump:worn" value="0.8"/>

  <scene.Visitor name="visitor-1"/>
  <scene.Visitor name="visitor-2"/>
  <scene.Visitor name="visitor-3"/>
  <scene.Visitor name="visitor-4"/>

  <Recorder select="lab/tank:volume lab/sink:flow lab/valve:flow lab/pump:dry" every="1 s"/>
</Model>
