1i #include <launch.cuh>
s/(\w+)<<<(.*), 0, (\w+)>>>\(/launch(\1, \2, \3, /
