// Hashing of map keys by their types.

//goral:unbound

package runtime

import (
	"internal/abi"
	"unsafe"
)

func initHashKeys() {
	for i := range hashKeys {
		hashKeys[i] = rand() | 1
	}
}

// floatHash gives both zeros one hash, and scatters NaNs, which equal nothing.
func floatHash(f float64, seed uintptr) uintptr {
	pattern := float64bits(f)
	if f == 0 {
		pattern = 0
	} else if f != f {
		pattern = cheapWord()
	}
	return finishHash(pattern, 0, uint64(seed))
}

func f32hash(p unsafe.Pointer, seed uintptr) uintptr { return floatHash(float64(*(*float32)(p)), seed) }
func f64hash(p unsafe.Pointer, seed uintptr) uintptr { return floatHash(*(*float64)(p), seed) }

func interhash(p unsafe.Pointer, seed uintptr) uintptr {
	value := (*abi.NonEmptyInterface)(p)
	if value.ITab == nil {
		return seed
	}
	return dynamicHash(value.ITab.Type, &value.Data, seed)
}

func nilinterhash(p unsafe.Pointer, seed uintptr) uintptr {
	value := (*abi.EmptyInterface)(p)
	if value.Type == nil {
		return seed
	}
	return dynamicHash(value.Type, &value.Data, seed)
}

func dynamicHash(t *abi.Type, data *unsafe.Pointer, seed uintptr) uintptr {
	if t.Equal == nil {
		panic(errorString("hash of unhashable type " + typeString(t)))
	}
	seed ^= uintptr(t.Hash)
	if t.IsDirectIface() {
		return typehash(t, unsafe.Pointer(data), seed)
	}
	return typehash(t, *data, seed)
}

func typehash(t *abi.Type, p unsafe.Pointer, seed uintptr) uintptr {
	if t.TFlag&abi.TFlagRegularMemory != 0 {
		switch t.Size_ {
		case 4:
			return memhash32(p, seed)
		case 8:
			return memhash64(p, seed)
		}
		return memhash(p, seed, t.Size_)
	}
	switch t.Kind() {
	case abi.Float32:
		return f32hash(p, seed)
	case abi.Float64:
		return f64hash(p, seed)
	case abi.Complex64:
		return f32hash(unsafe.Add(p, 4), f32hash(p, seed))
	case abi.Complex128:
		return f64hash(unsafe.Add(p, 8), f64hash(p, seed))
	case abi.String:
		return strhash(p, seed)
	case abi.Interface:
		if len(interfaceType(t).Methods) == 0 {
			return nilinterhash(p, seed)
		}
		return interhash(p, seed)
	case abi.Array:
		array := (*abi.ArrayType)(unsafe.Pointer(t))
		for i := range array.Len {
			seed = typehash(array.Elem, unsafe.Add(p, i*array.Elem.Size_), seed)
		}
		return seed
	case abi.Struct:
		for _, field := range (*abi.StructType)(unsafe.Pointer(t)).Fields {
			if !field.Name.IsBlank() {
				seed = typehash(field.Typ, unsafe.Add(p, field.Offset), seed)
			}
		}
		return seed
	}
	panic(errorString("hash of unhashable type " + typeString(t)))
}
