<?xml version="1.0" encoding="UTF-8"?>
<!-- The water lab with a tank that is filling, without its scripted operator, and with a place for whoever is in VR. -->
<Model format="1" name="lab" stop="1 h">
  <Include name="lab" file="../../../models/water-lab.xml">
    <Set path="tank:filling" value="0.4"/>
    <Set path="pump-stays-wet:mustFail" value="false"/>
    <Remove path="operator"/>
    <Remove path="visitor"/>
    <Remove path="calm-at-first"/>
    <Remove path="warns-first"/>
    <Remove path="runs-again"/>
    <Remove path="water-is-conserved"/>
  </Include>
  <scene.Visitor name="visitor"/>
</Model>
