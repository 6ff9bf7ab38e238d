<?xml version="1.0" encoding="UTF-8"?>
<!-- The water lab without its scripted operator, and with a place for whoever is in VR. -->
<Model format="1" name="lab" stop="1 h">
  <Include name="lab" file="../../../models/water-lab.xml">
    <Remove path="operator"/>
    <Remove path="calm-at-first"/>
    <Remove path="warns-first"/>
    <Remove path="runs-again"/>
    <Remove path="pump-survives"/>
  </Include>
  <scene.Visitor name="visitor"/>
</Model>
