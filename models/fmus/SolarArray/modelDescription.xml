<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="SolarArray" guid="{8a067ac5-365a-4fc0-b9f8-691a62cecb27}"
    description="A string of solar panels as one diode, held at a voltage">
  <CoSimulation modelIdentifier="SolarArray" canHandleVariableCommunicationStepSize="true"
      canGetAndSetFMUstate="true" canSerializeFMUstate="true" canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="K"><BaseUnit K="1"/></Unit>
    <Unit name="W"><BaseUnit kg="1" m="2" s="-3"/></Unit>
    <Unit name="W/m2"><BaseUnit kg="1" s="-3"/></Unit>
    <Unit name="V"><BaseUnit kg="1" m="2" s="-3" A="-1"/></Unit>
    <Unit name="A"><BaseUnit A="1"/></Unit>
  </UnitDefinitions>
  <DefaultExperiment startTime="0" stopTime="86400" stepSize="1"/>
  <ModelVariables>
    <ScalarVariable name="power" valueReference="0" causality="output" description="Power delivered">
      <Real unit="W"/>
    </ScalarVariable>
    <ScalarVariable name="voltage" valueReference="1" causality="output" description="Voltage at which it was delivered">
      <Real unit="V"/>
    </ScalarVariable>
    <ScalarVariable name="available" valueReference="2" causality="output" description="Power at the best voltage">
      <Real unit="W"/>
    </ScalarVariable>
    <ScalarVariable name="setpoint" valueReference="3" causality="input" description="Voltage that the inverter holds">
      <Real unit="V" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="irradiance" valueReference="4" causality="input" description="Sunlight on the panels">
      <Real unit="W/m2" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="air" valueReference="5" causality="input" description="Outdoor temperature">
      <Real unit="K" start="278.15"/>
    </ScalarVariable>
    <ScalarVariable name="shortCircuit" valueReference="6" causality="parameter" variability="fixed" description="Current at 0 V and 1000 W/m2">
      <Real unit="A" start="25" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="openCircuit" valueReference="7" causality="parameter" variability="fixed" description="Voltage without load, at 1000 W/m2 and 298.15 K">
      <Real unit="V" start="400" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="knee" valueReference="8" causality="parameter" variability="fixed" description="Thermal voltage of the whole string">
      <Real unit="V" start="20" min="0.001"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
      <Unknown index="2" dependencies=""/>
      <Unknown index="3" dependencies=""/>
    </Outputs>
    <InitialUnknowns>
      <Unknown index="1" dependencies="7 8 9"/>
      <Unknown index="2" dependencies="7 8 9"/>
      <Unknown index="3" dependencies="7 8 9"/>
    </InitialUnknowns>
  </ModelStructure>
</fmiModelDescription>
