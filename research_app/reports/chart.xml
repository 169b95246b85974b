<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# A chart that Word draws itself. Its figures are literal, so it needs no workbook. #}
{% macro fill(number) %}<a:solidFill><a:srgbClr val="{{ colours[number % colours | length] }}"/></a:solidFill>{% endmacro %}
{% macro shown(values) %}<c:showLegendKey val="0"/><c:showVal val="{{ values }}"/><c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>{% endmacro %}
{% macro plotted() %}
<c:varyColors val="0"/>
{% for name, figures in plots.items() %}
<c:ser>
  <c:idx val="{{ loop.index0 }}"/><c:order val="{{ loop.index0 }}"/>
  <c:tx><c:v>{{ name }}</c:v></c:tx>
  {% if as_lines %}
  <c:spPr><a:ln w="22225">{{ fill(loop.index0) }}</a:ln></c:spPr>
  <c:marker><c:symbol val="circle"/><c:size val="5"/><c:spPr>{{ fill(loop.index0) }}</c:spPr></c:marker>
  {% else %}
  <c:spPr>{{ fill(loop.index0) }}</c:spPr>
  <c:invertIfNegative val="0"/>
  <c:dLbls>
    {% for figure in figures %}{% if figure %}
    <c:dLbl>
      <c:idx val="{{ loop.index0 }}"/>
      <c:tx><c:rich><a:bodyPr wrap="none"/><a:p><a:r><a:t>{{ figure.statement.text }}</a:t></a:r></a:p></c:rich></c:tx>
      <c:dLblPos val="outEnd"/>{{ shown(1) }}
    </c:dLbl>
    {% endif %}{% endfor %}
    {{ shown(1) }}
  </c:dLbls>
  {% endif %}
  <c:cat><c:strLit>
    <c:ptCount val="{{ categories | length }}"/>
    {% for category in categories %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ category }}</c:v></c:pt>{% endfor %}
  </c:strLit></c:cat>
  <c:val><c:numLit>
    <c:formatCode>General</c:formatCode><c:ptCount val="{{ categories | length }}"/>
    {% for figure in figures %}{% if figure %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ figure.value }}</c:v></c:pt>{% endif %}{% endfor %}
  </c:numLit></c:val>
  {% if as_lines %}<c:smooth val="0"/>{% endif %}
</c:ser>
{% endfor %}
{% endmacro %}
<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">
<c:roundedCorners val="0"/>
<c:chart>
  <c:autoTitleDeleted val="1"/>
  <c:plotArea>
    {% if as_lines %}
    <c:lineChart><c:grouping val="standard"/>{{ plotted() }}<c:marker val="1"/><c:axId val="1"/><c:axId val="2"/></c:lineChart>
    {% else %}
    <c:barChart><c:barDir val="bar"/><c:grouping val="clustered"/>{{ plotted() }}<c:gapWidth val="50"/><c:axId val="1"/><c:axId val="2"/></c:barChart>
    {% endif %}
    <c:catAx>
      <c:axId val="1"/><c:scaling><c:orientation val="{{ 'minMax' if as_lines else 'maxMin' }}"/></c:scaling>
      <c:delete val="0"/><c:axPos val="{{ 'b' if as_lines else 'l' }}"/>
      <c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="low"/><c:crossAx val="2"/><c:crosses val="autoZero"/>
    </c:catAx>
    <c:valAx>
      <c:axId val="2"/><c:scaling>{% if from_zero %}<c:min val="0"/>{% endif %}</c:scaling>
      <c:delete val="{{ 0 if as_lines else 1 }}"/><c:axPos val="{{ 'l' if as_lines else 'b' }}"/>
      <c:majorTickMark val="out"/><c:minorTickMark val="none"/><c:tickLblPos val="nextTo"/><c:crossAx val="1"/><c:crosses val="autoZero"/><c:crossBetween val="between"/>
    </c:valAx>
  </c:plotArea>
  <c:legend><c:legendPos val="b"/><c:overlay val="0"/></c:legend>
  <c:dispBlanksAs val="gap"/>
</c:chart>
<c:spPr><a:ln><a:noFill/></a:ln></c:spPr>
</c:chartSpace>
