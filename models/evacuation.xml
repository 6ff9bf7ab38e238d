<?xml version="1.0" encoding="UTF-8"?>
<!-- People wander about a hall. Two who meet wave, and then talk. At the alarm the lights fail, smoke spreads, and all
     run for the exit. The model is flat: its figures and their animations come from the look's mapping alone. -->
<Model format="1" name="evacuation" stop="60 s" seed="1">
  <entities.World name="hall" period="20 Hz">
    <entities.Component name="Position" columns="at:vector[m]"/>
    <entities.Component name="Velocity" columns="of:vector[m/s]"/>
    <entities.Component name="Plan" columns="goal:vector[m] pace:real[m/s] until:real[s]"/>
    <entities.Component name="Company" columns="willing:boolean partner:integer=-1 met:real[s] aloneUntil:real[s]"/>
    <entities.Type name="people" components="Position Velocity Plan Company" initial="40"
                   values="Position.at.x = 18 * random - 9; Position.at.y = 3.6 * random - 1.8;
                           Company.aloneUntil = 1 + 15 * random"/>

    <entities.System name="mingle" updates="Company"
                     do="Company.met = Company.partner &lt; 0 ? t : Company.met;
                         Company.willing = alarm == 0 and (Company.partner &lt; 0 ? t > Company.aloneUntil : t - Company.met &lt; 7);
                         Company.aloneUntil = Company.partner &lt; 0 ? Company.aloneUntil : t + 6 + 12 * random"/>
    <agents.Pairing name="meet" reads="Position" updates="Company" willing="Company.willing" partner="Company.partner"/>

    <!-- Whoever is not yet in line with the exit makes for a place in front of it. -->
    <entities.System name="plan" reads="Position Company" updates="Plan"
                     do="Plan.goal.x = alarm ? (abs(Position.at.y) &lt; 0.7 or Position.at.x > 9.5 ? 20 : 9.3)
                                             : t > Plan.until ? 18 * random - 9 : Plan.goal.x;
                         Plan.goal.y = alarm ? 0 : t > Plan.until ? 10 * random - 5 : Plan.goal.y;
                         Plan.until = t > Plan.until ? t + 6 + 10 * random : Plan.until;
                         Plan.pace = alarm ? 3 : Company.partner &lt; 0 ? 1.1 : 0"/>
    <agents.Steering name="walk" reads="Plan" goal="Plan.goal" pace="Plan.pace" flat="true" maxSpeed="3.5" reaction="0.4"
                     sight="0.9" spacing="0.9" separation="16" radius="0.25" margin="0.6" shyness="1.2" avoidance="12"/>
    <entities.System name="leave" reads="Position" do="delete if Position.at.x > 14"/>

    <entities.Look name="figures" reads="Position Velocity Company" file="figures/person.glb"
                   x="Position.at.x" y="Position.at.y" clips="idle walk run talk wave" partner="Company.partner"
                   state="Company.partner >= 0 ? (t - Company.met &lt; 2 ? 4 : 3)
                          : (Velocity.of.x ^ 2 + Velocity.of.y ^ 2 > 0.2 ^ 2) + (Velocity.of.x ^ 2 + Velocity.of.y ^ 2 > 1.8 ^ 2)"/>
  </entities.World>

  <Node name="building">
    <agents.Obstacle name="north" at="0 6.1 0.6" size="20.4 0.2 1.2" colour="#d8d3c8"/>
    <agents.Obstacle name="south" at="0 -6.1 0.6" size="20.4 0.2 1.2" colour="#d8d3c8"/>
    <agents.Obstacle name="west" at="-10.1 0 0.6" size="0.2 12 1.2" colour="#d8d3c8"/>
    <agents.Obstacle name="north-east" at="10.1 3.55 1.3" size="0.2 4.9 2.6" colour="#d8d3c8"/>
    <agents.Obstacle name="south-east" at="10.1 -3.55 1.3" size="0.2 4.9 2.6" colour="#d8d3c8"/>
    <agents.Obstacle name="pillar-1" form="cylinder" at="-4 2.5 1.3" size="0.8 0.8 2.6"/>
    <agents.Obstacle name="pillar-2" form="cylinder" at="-4 -2.5 1.3" size="0.8 0.8 2.6"/>
    <agents.Obstacle name="pillar-3" form="cylinder" at="4 2.5 1.3" size="0.8 0.8 2.6"/>
    <agents.Obstacle name="pillar-4" form="cylinder" at="4 -2.5 1.3" size="0.8 0.8 2.6"/>
    <scene.Look name="floor" form="plane" size="20.4 12.4 0" at="0 0 0.005" colour="#b5b9bd"/>
    <scene.Look name="exit" size="0.2 2.2 0.3" at="10.1 0 2.45" colour="#1fa84f">
      <scene.Sign name="sign" text="Exit"/>
    </scene.Look>
  </Node>
  <scene.Visitor name="visitor"/>

  <signal.Constant name="alarm" value="0"/>
  <signal.Integrator name="smoke" period="500 ms"/>
  <Connector from="alarm:out" to="hall/mingle:alarm"/>
  <Connector from="alarm:out" to="hall/plan:alarm"/>
  <Connector from="alarm:out" to="smoke:in"/>
  <scenario.Action name="fire" at="30 s" label="alarm" set="alarm:value" value="1"/>
  <scene.Ambience name="air" alarm="{alarm:out}" daylight="1 - 0.5 * {alarm:out}" fog="min({smoke:out} / 500, 0.04)"/>
  <scene.Sign name="order" text="Fire alarm: leave the hall" when="{alarm:out}" warns="true"/>

  <scenario.Check name="they-talk" from="10 s" to="15 s" always="{hall/meet:pairs} > 0"/>
  <scenario.Check name="all-stay-until-the-alarm" to="30 s" always="{hall:count} > 35"/>
  <scenario.Check name="nobody-enters-a-wall" always="{hall/walk:clearance} > 0.2"/>
  <scenario.Check name="all-get-out" from="55 s" always="{hall:count} == 0"/>

  <Recorder select="hall:count hall/meet:pairs alarm:out" every="500 ms"/>
</Model>
