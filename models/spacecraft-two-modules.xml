<?xml version="1.0" encoding="UTF-8"?>
<!-- The spacecraft without module c. The same cut now leaves no way round: the wheels coast, their friction hands their
     momentum back to the craft, and it turns away from the sun. -->
<Model format="1" name="spacecraft-two-modules" stop="60 s" seed="1">
  <Include name="mission" file="spacecraft.xml">
    <Remove path="world/craft/c"/>
    <Remove path="ring"/>
  </Include>

  <scenario.Check name="loses-the-wheels" from="42 s" always="not {mission/ground:Housekeeping.hearsB}"/>
  <scenario.Check name="drifts-off" from="44 s" to="44.9 s" always="{mission/truth/error:out} > 0.2"/>
  <scenario.Check name="cannot-turn" from="58 s" always="{mission/truth/error:out} > 5 and {mission/truth/rate:out} > 0.5"/>

  <Recorder select="mission/truth/error:out mission/truth/rate:out mission/world/craft/b/module/hull/bay/*:speed
                    mission/ground:Housekeeping.hearsB" every="100 ms"/>
</Model>
