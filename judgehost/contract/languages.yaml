- id: c
  name: C
  extensions: [c]

- id: cpp
  name: C++
  extensions: [cpp, cc, cxx, c++, C]

- id: java
  name: Java
  extensions: [java]
  entry_point_name: Main class
  file_name_pattern: '(?m)^[ \t]*(?:final[ \t]+)?public[ \t]+(?:final[ \t]+)?class[ \t]+(\w+)'

- id: python3
  name: Python 3 (PyPy)
  extensions: [py, py3]
  entry_point_name: Main file

- id: cpython3
  name: Python 3 (CPython)
  extensions: [py, py3]
  entry_point_name: Main file
