package codec

import (
	"reflect"
	"sync"
)

type valueCode uint8

// What an operation writes:
const (
	valueInt       valueCode = iota // a zigzag varint
	valueUint                       // a varint
	valueByte                       // one byte
	valueFloat64                    // eight bytes, as they lie in memory
	valueMemory                     // any number of bytes, likewise
	valueString                     // a varint length and the bytes
	valueBytes                      // a length (see appendLength) and the bytes
	valueTime                       // see appendTime
	valueArray                      // the elements
	valueSlice                      // a length and the elements
	valuePointer                    // 0 for nil, or 1 and the target
	valueMap                        // a length and the entries, sorted by their bytes
	valueMarshaler                  // a varint length and what the type's own method wrote
)

// A valuePlan encodes one type. The fields of nested structs are listed in line.
type valuePlan struct {
	ops   []valueOp
	size  uintptr
	dense bool // the encoding is the value's memory, so a row of them is one copy

	callsMethods bool // set on the outermost plan only
}

type valueOp struct {
	code         valueCode
	offset, size uintptr
	*valueDetail // for arrays and beyond
}

type valueDetail struct {
	typ       reflect.Type
	recursive bool
	elem, key *valuePlan
	length    int // of an array
	slices    sliceType
	marshaler *marshaler
	scratch   sync.Pool // of *mapScratch
}

type valueCompiler struct {
	plans        map[reflect.Type]*valuePlan // unfinished ones too, which is how recursive types close
	callsMethods bool
}

func (c *valueCompiler) plan(t reflect.Type, path string) (*valuePlan, error) {
	if plan, ok := c.plans[t]; ok {
		return plan, nil
	}
	plan := &valuePlan{size: t.Size()}
	c.plans[t] = plan
	if err := c.add(plan, t, 0, path); err != nil {
		return nil, err
	}
	var verbatim uintptr
	for _, op := range plan.ops {
		if op.code == valueByte || op.code == valueFloat64 || op.code == valueMemory {
			verbatim += op.size
		}
	}
	plan.dense = verbatim == plan.size
	return plan, nil
}

// add extends plan by a t that lies at offset.
func (c *valueCompiler) add(plan *valuePlan, t reflect.Type, offset uintptr, path string) (err error) {
	op := valueOp{offset: offset, size: t.Size()}
	switch kind, marshaler := t.Kind(), marshalerOf(t); {
	case t.Size() == 0:
		return nil
	case isTime(t):
		op.code = valueTime
	case marshaler != nil:
		op.code, op.valueDetail = valueMarshaler, &valueDetail{typ: t, marshaler: marshaler}
		c.callsMethods = true
	case t == locationType:
		return refuse(path, t, "belongs to one process; keep the zone's name instead")
	case t.PkgPath() == "unique":
		return refuse(path, t, "belongs to one process; keep the handle's value instead")
	case kind == reflect.Struct:
		for f := range fields(t) {
			if err := c.add(plan, f.Type, offset+f.Offset, path+"."+f.Name); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Bool, kind == reflect.Int8, kind == reflect.Uint8:
		op.code = valueByte
	case isSigned(t):
		op.code = valueInt
	case isUnsigned(t):
		op.code = valueUint
	case kind == reflect.Float64:
		op.code = valueFloat64
	case kind == reflect.Float32, kind == reflect.Complex64, kind == reflect.Complex128:
		op.code = valueMemory
	case kind == reflect.String:
		op.code = valueString
	case isBytes(t) && marshalerOf(t.Elem()) == nil:
		op.code = valueBytes
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Pointer, kind == reflect.Map:
		err = c.container(&op, t, path)
	case kind == reflect.Interface:
		return refuse(path, t, "is an interface, so the type to decode is unknown; use a concrete type")
	default:
		return refuse(path, t, "is a "+kind.String()+", which cannot be stored; "+
			"leave it out, or give the type that holds it MarshalBinary and UnmarshalBinary methods")
	}
	plan.ops = append(plan.ops, op)
	return err
}

// container completes the operation for an array, slice, pointer or map.
func (c *valueCompiler) container(op *valueOp, t reflect.Type, path string) (err error) {
	op.valueDetail = &valueDetail{typ: t, recursive: isRecursive(t)}
	if op.elem, err = c.plan(t.Elem(), elemPath(t, path)); err != nil {
		return err
	}
	switch t.Kind() {
	case reflect.Array:
		op.code, op.length = valueArray, t.Len()
		if op.elem.dense {
			op.code = valueMemory
		}
	case reflect.Slice:
		op.code, op.slices = valueSlice, sliceTypeOf(t)
	case reflect.Pointer:
		op.code = valuePointer
	default:
		op.code = valueMap
		op.key, err = c.plan(t.Key(), path+"[key]")
	}
	return err
}

func elemPath(t reflect.Type, path string) string {
	if t.Kind() == reflect.Pointer {
		return path
	}
	return path + "[]"
}
