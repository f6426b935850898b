<row xmlns="urn:example:shapes" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" batch="7">
  <shape xsi:type="Circle" colour="red"><radius>1.5</radius></shape>
  <tick>yes</tick>
  <note xmlns="urn:example:notes">kept</note>
</row>
