<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="Building" guid="{62a17c9d-0da3-40c7-b5c6-5af2ba2a1946}"
    description="A building as one thermal mass, with heating and sun">
  <CoSimulation modelIdentifier="Building" canHandleVariableCommunicationStepSize="true"
      canGetAndSetFMUstate="true" canSerializeFMUstate="true" canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="W/K"><BaseUnit kg="1" m="2" s="-3" K="-1"/></Unit>
    <Unit name="J/K"><BaseUnit kg="1" m="2" s="-2" K="-1"/></Unit>
    <Unit name="W/m2"><BaseUnit kg="1" s="-3"/></Unit>
    <Unit name="m2"><BaseUnit m="2"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="86400" stepSize="60"/>
  <ModelVariables>
    <ScalarVariable name="T" valueReference="0" causality="output" description="Indoor temperature">
      <Real unit="K"/>
    </ScalarVariable>
    <ScalarVariable name="heat" valueReference="1" causality="input" description="Heating power">
      <Real unit="W" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="outside" valueReference="2" causality="input" description="Outdoor temperature">
      <Real unit="K" start="278.15"/>
    </ScalarVariable>
    <ScalarVariable name="irradiance" valueReference="3" causality="input" description="Sunlight on the ground">
      <Real unit="W/m2" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="capacity" valueReference="4" causality="parameter" variability="fixed" description="Heat capacity">
      <Real unit="J/K" start="15e6" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="loss" valueReference="5" causality="parameter" variability="fixed" description="Conductance to the outside">
      <Real unit="W/K" start="600" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="aperture" valueReference="6" causality="parameter" variability="fixed" description="Area through which the sun heats it">
      <Real unit="m2" start="8" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="T0" valueReference="7" causality="parameter" variability="fixed" description="Indoor temperature at the start">
      <Real unit="K" start="292.15" min="0.001"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="1" dependencies="5 6 7 8"/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
