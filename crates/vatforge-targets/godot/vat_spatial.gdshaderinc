// A whole spatial material around vat.gdshaderinc. To write a fragment() of your own, include only the first.

#include "vat_vertex.gdshaderinc"
#include "vat_surface.gdshaderinc"
