<?xml version="1.0" encoding="UTF-8"?>
<!-- The flagship with its physics in one partition, and each module's computer in another. With 'distributed' as an
     option of 'vtb run', it takes four processes and gives the same results. See docs/partitions.md. -->
<Model format="1" name="spacecraft-distributed" stop="60 s" seed="1">
  <partitions.Partition name="physics"/>
  <partitions.Partition name="a" nodes="mission/world/craft/a/module/obc/computer"/>
  <partitions.Partition name="b" nodes="mission/world/craft/b/module/obc/computer"/>
  <partitions.Partition name="c" nodes="mission/world/craft/c/module/obc/computer"/>

  <Include name="mission" file="spacecraft.xml">
    <Replace path="world/craft/a/module/obc">
      <Include file="lib/remote-computer.xml">
        <Set path="computer/obc:firmware" value="firmware/flight-attitude.elf"/>
      </Include>
    </Replace>
    <Replace path="world/craft/b/module/obc">
      <Include file="lib/remote-computer.xml">
        <Set path="computer/obc:firmware" value="firmware/flight-wheels.elf"/>
      </Include>
    </Replace>
    <Replace path="world/craft/c/module/obc">
      <Include file="lib/remote-computer.xml"/>
    </Replace>
  </Include>

  <Recorder select="mission/truth/error:out mission/world/craft/*/module/hull/right/link:packets mission/truth/rate:out
                    mission/ground:Attitude.wheel* mission/ground:Housekeeping.linkAB"
            every="100 ms"/>
</Model>
