<?xml version="1.0" encoding="UTF-8"?>
<additional>
  <!-- The last 50 m before each stop line, and a loop on the way out to the east. -->
  <laneAreaDetector id="north" lane="fromN_0" pos="-51" endPos="-1" period="3600" file="NUL"/>
  <laneAreaDetector id="east" lane="fromE_0" pos="-51" endPos="-1" period="3600" file="NUL"/>
  <laneAreaDetector id="south" lane="fromS_0" pos="-51" endPos="-1" period="3600" file="NUL"/>
  <laneAreaDetector id="west" lane="fromW_0" pos="-51" endPos="-1" period="3600" file="NUL"/>
  <inductionLoop id="exit" lane="toE_0" pos="100" period="3600" file="NUL"/>

  <!-- The fixed timing, whose phases the controller uses too. The links go north, east, south, west. -->
  <tlLogic id="centre" programID="fixed" type="static" offset="0">
    <phase duration="20" state="GGgrrrGGgrrr"/>
    <phase duration="3" state="yyyrrryyyrrr"/>
    <phase duration="20" state="rrrGGgrrrGGg"/>
    <phase duration="3" state="rrryyyrrryyy"/>
  </tlLogic>
</additional>
