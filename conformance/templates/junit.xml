<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="flipcheck {{ command }}">
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}" tests="{{ suite.tests.len() }}" failures="{{ suite.count("failure") }}" errors="0" skipped="{{ suite.count("skipped") }}">
  {%- for test in suite.tests %}
    <testcase classname="{{ command }}.{{ suite.name }}" name="{{ test.name }}"
    {%- if let Some((element, message, body)) = test.problem %}>
      <{{ element }} message="{{ message }}">{{ body }}</{{ element }}>
    </testcase>
    {%- else %}/>{% endif %}
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
