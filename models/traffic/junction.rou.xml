<?xml version="1.0" encoding="UTF-8"?>
<!-- Random arrivals. For five minutes the west-east road is the busy one, and then the north-south road. -->
<routes>
  <flow id="earlyW" from="fromW" to="toE" begin="0" end="300" probability="0.18" departSpeed="max"/>
  <flow id="earlyE" from="fromE" to="toW" begin="0" end="300" probability="0.14" departSpeed="max"/>
  <flow id="earlyN" from="fromN" to="toS" begin="0" end="300" probability="0.03" departSpeed="max"/>
  <flow id="earlyS" from="fromS" to="toN" begin="0" end="300" probability="0.03" departSpeed="max"/>
  <flow id="lateW" from="fromW" to="toE" begin="300" end="600" probability="0.03" departSpeed="max"/>
  <flow id="lateE" from="fromE" to="toW" begin="300" end="600" probability="0.03" departSpeed="max"/>
  <flow id="lateN" from="fromN" to="toS" begin="300" end="600" probability="0.18" departSpeed="max"/>
  <flow id="lateS" from="fromS" to="toN" begin="300" end="600" probability="0.14" departSpeed="max"/>
</routes>
