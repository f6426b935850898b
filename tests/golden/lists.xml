<row xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <word>a</word><count/><word/><count>2</count><reading xsi:nil="true"/><reading>3</reading>
  <tokens>b c</tokens><tokens/><loose/><keyed/><keyed key="k"/><nil xsi:nil="true" reason="lost"/>
</row>
