<Model format="1" stop="1 s">
  <released.Lag name="lag" period="10 ms" T="500 ms" in="1"/>
  <released.Doubler name="twice"/>
  <released.Player name="a" serves="true"/>
  <released.Player name="b"/>
  <released.Clock name="clock" quantum="250 ms"/>
  <Connector from="lag:out" to="twice:in"/>
  <Connector from="a:court" to="b:court"/>
  <scenario.Check from="1 s" always="abs({twice:out} - 200 * (1 - exp(-2))) &lt; 1e-9"/>
  <scenario.Check from="1 s" always="{a:seen} == 10 and {b:seen} == 11 and {clock:out} == 1"/>
</Model>
