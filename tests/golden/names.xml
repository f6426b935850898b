<root>
  <plan type="t"><type a-b="1" a.b="2"/><Type><box/></Type><gen 名="n"/><größe>Other</größe></plan>
  <self crate="c"/>
  <a.b.c>3</a.b.c>
</root>
