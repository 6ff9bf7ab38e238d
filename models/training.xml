<?xml version="1.0" encoding="UTF-8"?>
<!-- The water lab as an exercise: keep the sink supplied while the instructor makes things go wrong. Serve it, as
     docs/training.md says. Left alone, it runs calmly. -->
<Model format="1" name="training" stop="5 min">
  <Include name="lab" file="water-lab.xml">
    <Set path="container:filling" value="0.91"/>
    <Set path="tank:filling" value="0.4"/>
    <Set path="sink:opening" value="0.2"/>
    <Remove path="operator"/>
    <Remove path="calm-at-first"/>
    <Remove path="warns-first"/>
    <Remove path="runs-again"/>
    <Set path="pump-stays-wet:mustFail" value="false"/>
  </Include>

  <live.Training name="rules" operable="lab/valve:turns lab/sink:opening lab/pump:speed"
                 alarms="lab/forecast:warns lab/pump:dry lab/pump:damaged" hidden="lab/network:leaked"/>
  <live.Malfunction name="stuck-valve" label="The gate no longer follows its wheel" set="lab/valve:stuck" value="1"/>
  <live.Malfunction name="blocked-feed" label="Something lodges in the feed" set="lab/feed:blockage" value="1"/>
  <live.Malfunction name="burst-filler" label="The filler pipe bursts" set="lab/filler:burst" value="1"/>
  <live.Malfunction name="worn-pump" label="The impeller wears" set="lab/pump:worn" value="0.8"/>

  <Recorder select="lab/tank:volume lab/sink:flow lab/valve:flow lab/pump:dry" every="1 s"/>
</Model>
