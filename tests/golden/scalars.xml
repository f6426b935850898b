<rows>
  <row octets="1 255" size="x-large">
    <flag/><small>-128</small><large>18446744073709551615</large><ratio>0.5</ratio><amount>-12.5</amount>
    <day>1969-12-31</day><moment>2024-02-29T13:00:00.25+01:00</moment><bytes>00fF</bytes><marker/>
  </row>
  <row size="&size;"><flag>0</flag><small>1</small></row>
</rows>
