<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Probe" guid="probe">
  <CoSimulation modelIdentifier="Probe" canBeInstantiatedOnlyOncePerProcess="false"/>
  <UnitDefinitions>
    <Unit name="step"><BaseUnit m="1" factor="0.5"/></Unit>
  </UnitDefinitions>
  <TypeDefinitions>
    <SimpleType name="Length"><Real unit="step"/></SimpleType>
    <SimpleType name="Mode"><Enumeration><Item name="slow" value="1"/><Item name="fast" value="10"/></Enumeration></SimpleType>
  </TypeDefinitions>
  <ModelVariables>
    <ScalarVariable name="body.r[1]" valueReference="0" causality="input"><Real declaredType="Length" start="0"/></ScalarVariable>
    <ScalarVariable name="out" valueReference="1" causality="output"><Real/></ScalarVariable>
    <ScalarVariable name="gain" valueReference="2" causality="parameter" variability="tunable"><Real start="2" max="5"/></ScalarVariable>
    <ScalarVariable name="count" valueReference="3" causality="output" variability="discrete" initial="exact"><Integer start="0"/></ScalarVariable>
    <ScalarVariable name="flag" valueReference="4" causality="input" variability="discrete"><Boolean start="false"/></ScalarVariable>
    <ScalarVariable name="notFlag" valueReference="5" causality="output" variability="discrete"><Boolean/></ScalarVariable>
    <ScalarVariable name="mode" valueReference="6" causality="parameter" variability="fixed"><Enumeration declaredType="Mode" start="1"/></ScalarVariable>
    <ScalarVariable name="elapsed" valueReference="7"><Real/></ScalarVariable>
    <ScalarVariable name="endsAt" valueReference="8" causality="parameter" variability="fixed"><Real start="1e9"/></ScalarVariable>
    <ScalarVariable name="ending" valueReference="9" causality="parameter" variability="fixed"><Integer start="0"/></ScalarVariable>
    <ScalarVariable name="instances" valueReference="10" variability="discrete"><Integer/></ScalarVariable>
    <ScalarVariable name="period" valueReference="11" causality="parameter" variability="fixed"><Real start="7"/></ScalarVariable>
    <ScalarVariable name="twice" valueReference="12" causality="calculatedParameter" variability="fixed"><Real/></ScalarVariable>
    <ScalarVariable name="name" valueReference="0" causality="input" variability="discrete"><String start="hello"/></ScalarVariable>
    <ScalarVariable name="echo" valueReference="1" causality="output" variability="discrete"><String/></ScalarVariable>
    <ScalarVariable name="resources" valueReference="2" variability="discrete"><String/></ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs><Unknown index="2"/><Unknown index="4"/><Unknown index="6"/><Unknown index="15"/></Outputs>
  </ModelStructure>
</fmiModelDescription>
