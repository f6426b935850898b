<?xml version="1.0" encoding="UTF-8"?>
<!-- Every record in this file is made up. -->
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">moss-1</controlfield>
    <controlfield tag="008">210301s2021    xx            000 0 eng d</controlfield>
    <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Placeholder, Author.</subfield></datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Moss on imaginary roofs :</subfield>
      <subfield code="b">a field guide.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Mosses</subfield>
      <subfield code="x">Ecology</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 a 4500</leader>
    <controlfield tag="001">owls-1</controlfield>
    <controlfield tag="008">230601s2023    xx            000 0 fre d</controlfield>
    <datafield tag="245" ind1="0" ind2="4"><subfield code="a">Les chouettes mécaniques.</subfield></datafield>
  </record>
</collection>
