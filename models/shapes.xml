<?xml version="1.0" encoding="UTF-8"?>
<!-- Circles and squares in a box of 10 m. Whatever has Gravity falls and bounces: the circles from the start, and the
     squares once they have drifted to the right after 2 s. -->
<Model format="1" name="shapes" stop="6 s" seed="1">
  <entities.World name="world" period="100 Hz">
    <entities.Component name="Position" columns="x:real[m] z:real[m]"/>
    <entities.Component name="Velocity" columns="x:real[m/s] z:real[m/s]"/>
    <entities.Component name="Gravity" columns="g:real[m/s2]=9.81"/>
    <entities.Component name="Circle" columns="diameter:real[m]=0.3"/>
    <entities.Component name="Square" columns="side:real[m]=0.3"/>

    <entities.Type name="circles" components="Position Velocity Gravity Circle" initial="60"
                   values="Position.x = 10 * random; Position.z = 6 + 3 * random; Velocity.x = 4 * random - 2"/>
    <entities.Type name="squares" components="Position Velocity Square" initial="40"
                   values="Position.x = 5 * random; Position.z = 2 + 6 * random; Velocity.x = 2 + random"/>

    <entities.System name="fall" reads="Gravity" updates="Velocity" do="Velocity.z += -Gravity.g * dt"/>
    <entities.System name="move" reads="Velocity" updates="Position"
                     do="Position.x += Velocity.x * dt; Position.z += Velocity.z * dt"/>
    <entities.System name="bounce" updates="Position Velocity"
                     do="Velocity.x = Position.x &lt; 0 ? abs(Velocity.x) : Position.x > 10 ? -abs(Velocity.x) : Velocity.x;
                         Velocity.z = Position.z &lt; 0 ? 0.9 * abs(Velocity.z) : Velocity.z;
                         Position.z = max(Position.z, 0)"/>
    <entities.System name="drop" reads="Square Position" do="add Gravity if t > 2 and Position.x > 7"/>
    <entities.System name="survey" reads="Position Velocity" runs="data"
                     do="lowest min= Position.z; highest max= Position.z; fastest max= -Velocity.z"/>

    <entities.Look name="discs" reads="Position Circle" form="sphere" colour="#e8743b"
                   x="Position.x" z="Position.z" size="Circle.diameter"/>
    <entities.Look name="tiles" reads="Position Square" colour="#3b7de8" x="Position.x" z="Position.z" size="Square.side"/>
  </entities.World>

  <scenario.Check name="falls-at-g" from="1 s" to="1 s" always="abs({world/survey:fastest} - 9.81) &lt; 1e-9"/>
  <scenario.Check name="stays-in-the-box" from="10 ms"
                  always="{world/survey:lowest} > -0.2 and {world/survey:highest} &lt; 9"/>
  <scenario.Check name="squares-float-at-first" to="2 s" always="{world/Gravity:count} == 60"/>
  <scenario.Check name="squares-fall-in-the-end" from="5.5 s" always="{world/Gravity:count} == 100"/>

  <Recorder select="world/survey world/Gravity:count" every="50 ms"/>
</Model>
