<row id="1"><child id="2"/><next id="3"><next id="4"><next id="5"><label>the <b>end</b></label></next></next></next></row>
