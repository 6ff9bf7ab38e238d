<?xml version="1.0" encoding="UTF-8"?>
<!-- Rough bridges between ways of measuring the sun. Include this, and 'vtb check' finds chains through them. -->
<Model format="1" name="daylight-bridges">
  <!-- Daylight has about 110 lumens to the watt. -->
  <mediation.Bridge name="efficacy" takes="daylight" gives="sun on the ground" expression="in / 110" inUnit="lx" outUnit="W/m2"/>
  <!-- A fixed gain for panels that face the noon sun in spring. -->
  <mediation.Bridge name="tilt" takes="sun on the ground" gives="sun on the panels" expression="1.3 * in" inUnit="W/m2" outUnit="W/m2"/>
</Model>
