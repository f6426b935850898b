<?xml version="1.0" encoding="UTF-8"?>
<catalog>
  <book id="1" format="hardback">
    <title>Moss &amp; Mortar</title>
    <published>2021-03-14</published>
    <price currency="EUR">24.50</price>
    <subject>botany</subject>
    <subject>building</subject>
  </book>
  <book id="2" format="e-book">
    <title>Winding an Owl</title>
    <published>2023-11-02</published>
    <price currency="USD">7.99</price>
    <subject>clockwork</subject>
  </book>
  <book id="3">
    <title>A Field Guide to Imaginary Roofs</title>
    <price currency="EUR">12.00</price>
  </book>
</catalog>
