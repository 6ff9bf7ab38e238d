<Type help="A fan">
  <Attribute name="ratedFlow" unit="m3/s" default="0.1"/>
  <Malfunction name="fouled" help="dust takes up to half of its flow"/>
  <signal.Constant name="blades" value="$(ratedFlow * (1 - fouled / 2))"/>
  <Port name="flow" of="blades:out"/>
</Type>
