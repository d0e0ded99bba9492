<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpatlas-scene">
    <comment>Warp Atlas scene</comment>
    <sub-class-of type="text/plain"/>
    <icon name="warpatlas"/>
    <glob pattern="*.warpatlas"/>
  </mime-type>
</mime-info>
