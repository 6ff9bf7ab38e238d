<?xml version="1.0" encoding="UTF-8"?>
<Type format="1" parent="Tank" help="A large tank on a stand">
  <Attribute name="capacity" default="300 L"/>
  <Attribute name="height" default="90 cm"/>
  <Attribute name="bore" default="25 mm"/>
  <scene.Look name="stand" size="$(1.5 * sqrt(capacity / height / pi)) $(1.5 * sqrt(capacity / height / pi)) $(max(z, 0.001))"
              at="0 0 $(-z / 2)" colour="#6b7280"/>
</Type>
