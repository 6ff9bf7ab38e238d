<?xml version="1.0" encoding="UTF-8"?>
<!-- Birds that start every which way, and find into flocks round a tower and a balloon. More join them after 10 s, and
     after 20 s some leave. They keep away from whoever walks among them in VR. -->
<Model format="1" name="boids" stop="30 s" seed="1" threads="0">
  <entities.World name="sky" period="10 Hz">
    <entities.Component name="Position" columns="at:vector[m]"/>
    <entities.Component name="Velocity" columns="of:vector[m/s]"/>
    <entities.Type name="birds" components="Position Velocity" initial="600"
                   values="Position.at.x = 30 * random - 15; Position.at.y = 30 * random - 15; Position.at.z = 2 + 10 * random;
                           Velocity.of.x = 8 * random - 4; Velocity.of.y = 8 * random - 4; Velocity.of.z = 2 * random - 1"/>

    <agents.Steering name="flock" speed="4" maxSpeed="7" sight="2.5" spacing="1.4" separation="12" alignment="2"
                     cohesion="0.8" margin="2.5" shyness="3" avoidance="16" low="-15 -15 3" high="15 15 12"/>
    <entities.System name="leave" reads="Position" period="20 s" do="delete if index &lt; 300"/>

    <entities.Look name="plumage" reads="Position" file="figures/bird.glb" clips="fly" upright="false" size="0.6"
                   x="Position.at.x" y="Position.at.y" z="Position.at.z" maxShown="200000"/>
  </entities.World>

  <agents.Obstacle name="tower" form="cylinder" at="6 5 7" size="3 3 14" colour="#b9a58c"/>
  <agents.Obstacle name="balloon" form="sphere" at="-7 -4 8" size="4 4 4" colour="#d9483b"/>
  <scene.Look name="meadow" form="plane" size="44 44 0" at="0 0 -0.01" colour="#7fa968"/>
  <scene.Visitor name="visitor"/>

  <scenario.Action name="join" at="10 s" label="more birds" call="sky/birds:create" value="400"/>

  <scenario.Check name="scattered-at-first" from="0.1 s" to="0.1 s" always="{sky/flock:order} &lt; 0.15"/>
  <scenario.Check name="they-flock" from="25 s" always="{sky/flock:crowding} > 8"/>
  <scenario.Check name="nothing-is-hit" always="{sky/flock:clearance} > 0.19"/>
  <scenario.Check name="more-join" from="11 s" to="19 s" always="{sky:count} == 1000"/>
  <scenario.Check name="some-leave" from="21 s" always="{sky:count} == 700"/>

  <Recorder select="sky:count sky/flock:order sky/flock:crowding sky/flock:clearance" every="500 ms"/>
</Model>
