<?xml version="1.0" encoding="UTF-8"?>
<edges>
  <edge id="fromN" from="N" to="centre" speed="13.9"/>
  <edge id="toN" from="centre" to="N" speed="13.9"/>
  <edge id="fromE" from="E" to="centre" speed="13.9"/>
  <edge id="toE" from="centre" to="E" speed="13.9"/>
  <edge id="fromS" from="S" to="centre" speed="13.9"/>
  <edge id="toS" from="centre" to="S" speed="13.9"/>
  <edge id="fromW" from="W" to="centre" speed="13.9"/>
  <edge id="toW" from="centre" to="W" speed="13.9"/>
</edges>
