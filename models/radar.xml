<?xml version="1.0" encoding="UTF-8"?>
<!-- Ships, planes, and a radar at the origin that keeps a track of each that is in range. Each is a partition, so
     'vtb run models/radar.xml' gives the same results as three processes do. -->
<Model format="1" name="radar" stop="120 s" seed="1">
  <partitions.Partition name="ships">
    <entities.World name="sea" period="1 s">
      <entities.Component name="Position" columns="x:real[km] y:real[km]"/>
      <entities.Component name="Course" columns="heading:real[rad] speed:real[km/s]"/>
      <entities.Type name="ship" components="Position Course" initial="200"
                     values="Course.heading = 2 * pi * index / 200; Course.speed = 0.01;
                             Position.x = (index &lt; 50 ? 20 : 60) * cos(Course.heading);
                             Position.y = (index &lt; 50 ? 20 : 60) * sin(Course.heading)"/>
      <entities.System name="sail" reads="Course" updates="Position"
                       do="Position.x += Course.speed * cos(Course.heading) * dt;
                           Position.y += Course.speed * sin(Course.heading) * dt"/>
    </entities.World>
    <entities.Export name="echoes" type="sea/ship" period="1 s"/>
  </partitions.Partition>

  <partitions.Partition name="planes">
    <entities.World name="sky" period="100 ms">
      <entities.Component name="Position" columns="x:real[m] y:real[m] z:real[m]=9000"/>
      <entities.Component name="Speed" columns="x:real[m/s]=250"/>
      <entities.Type name="plane" components="Position Speed" initial="20"
                     values="Position.x = index &lt; 10 ? -45000 - 500 * index : 25000 + 500 * index;
                             Position.y = 2000 * random - 1000"/>
      <entities.System name="fly" reads="Speed" updates="Position"
                       do="Position.x += Speed.x * dt; delete if Position.x > 50000"/>
    </entities.World>
    <entities.Export name="echoes" type="sky/plane" period="500 ms"/>
  </partitions.Partition>

  <partitions.Partition name="radar">
    <entities.World name="scope">
      <entities.Component name="Position" columns="x:real[m] y:real[m] z:real[m]"/>
      <entities.Component name="Track" columns="range:real[m] bearing:real[rad] plots:integer"/>
      <entities.Type name="ships" components="Position"/>
      <entities.Type name="planes" components="Position"/>
      <entities.System name="detect" reads="Position" runs="data" reach="40000"
                       do="add Track if hypot(Position.x, Position.y) &lt; reach;
                           remove Track if hypot(Position.x, Position.y) >= reach"/>
      <entities.System name="track" reads="Position" updates="Track" period="2 s"
                       do="Track.range = hypot(Position.x, Position.y) + 20 * (random - 0.5);
                           Track.bearing = atan2(Position.y, Position.x); Track.plots += 1;
                           nearest min= Track.range; airborne += Position.z > 0"/>
      <entities.Look name="plots" reads="Position Track" form="sphere" colour="#3be874"
                     x="Position.x / 1000" y="Position.y / 1000" z="Position.z / 1000" size="0.8"/>
    </entities.World>
  </partitions.Partition>

  <Connector from="ships/echoes:out" to="radar/scope/ships:in"/>
  <Connector from="planes/echoes:out" to="radar/scope/planes:in"/>

  <scenario.Check name="tracks-what-is-in-range" from="2 s" to="18 s" always="{radar/scope/Track:count} == 50 + 10"/>
  <scenario.Check name="nearest-is-a-ship" from="10 s" to="10 s"
                  always="abs({radar/scope/track:nearest} - 20090) &lt; 11"/>
  <scenario.Check name="follows-the-arrivals" from="90 s"
                  always="{radar/scope/track:airborne} == 10 and {radar/scope/planes:count} == 10"/>

  <Recorder select="radar/scope/track radar/scope/Track:count radar/scope/planes:count planes/sky:count" every="1 s"/>
</Model>
