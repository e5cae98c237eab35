package codec

import "reflect"

type textCode uint8

const (
	textField   textCode = iota // a string or []byte, which starts like one
	textElement                 // likewise, in a list
	textRaw                     // likewise, where anything goes
	textInt
	textUint
	textFloat
	textComplex
	textBool
	textTime
	textMethod
	textPointer
	textArray
	textSlice
	textMap
)

// The bytes that text may not hold, by where it stands.
const (
	inLine    = "\n\r"
	inField   = inLine + "\t"
	inElement = inField + ","
	inMapKey  = inElement + "="
)

var stringCodes = map[string]textCode{
	"": textRaw, inLine: textField, inField: textField, inElement: textElement, inMapKey: textElement,
}

// A textPlan writes one type as fields with tabs between them.
type textPlan []textOp

type textOp struct {
	code         textCode
	offset, size uintptr
	banned       string
	path         string
	typ          reflect.Type
	print        writer   // for textMethod
	elem, key    textPlan // for pointers, lists and maps
	elemSize     uintptr
	order        keyPlan // of a map's keys
}

func (plan textPlan) columns() (n int) {
	for _, op := range plan {
		if op.code == textPointer {
			n += op.elem.columns()
		} else {
			n++
		}
	}
	return n
}

type textCompiler struct {
	raw          reflect.Type
	open         map[reflect.Type]bool // pointer types being compiled
	callsMethods bool
}

func (c *textCompiler) plan(t reflect.Type, path, banned string) (plan textPlan, err error) {
	err = c.add(&plan, t, 0, path, banned)
	return plan, err
}

const textAdvice = "; map the record to what you want to see, or give the type a String method"

// add extends plan by a t that lies at offset.
func (c *textCompiler) add(plan *textPlan, t reflect.Type, offset uintptr, path, banned string) (err error) {
	op := textOp{offset: offset, size: t.Size(), banned: banned, path: path, typ: t, print: printerOf(t)}
	if t == c.raw {
		op.banned = ""
	}
	switch kind := t.Kind(); {
	case op.print != nil && t != timeType:
		op.code, c.callsMethods = textMethod, true
	case isTime(t):
		op.code = textTime
	case kind == reflect.String, isBytes(t) && printerOf(t.Elem()) == nil:
		op.code = stringCodes[op.banned]
	case isSigned(t):
		op.code = textInt
	case isUnsigned(t):
		op.code = textUint
	case isFloat(t):
		op.code = textFloat
	case kind == reflect.Complex64, kind == reflect.Complex128:
		op.code = textComplex
	case kind == reflect.Bool:
		op.code = textBool
	case kind == reflect.Struct:
		if banned == inLine {
			banned = inField
		}
		for f := range fields(t) {
			if err := c.add(plan, f.Type, offset+f.Offset, path+"."+f.Name, banned); err != nil {
				return err
			}
		}
		return nil
	case kind == reflect.Pointer:
		op.code = textPointer
		if op.elem, err = c.target(t, path, banned); len(op.elem) == 0 {
			return err
		}
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Map:
		err = c.list(&op)
	default:
		return refuse(path, t, "has no form as text"+textAdvice)
	}
	*plan = append(*plan, op)
	return err
}

// target returns the plan for what the pointer type t points to.
func (c *textCompiler) target(t reflect.Type, path, banned string) (textPlan, error) {
	if c.open[t] {
		return nil, refuse(path, t, "is recursive, so it has no fixed columns"+textAdvice)
	}
	c.open[t] = true
	defer delete(c.open, t)
	return c.plan(t.Elem(), path, banned)
}

// list completes the operation for an array, slice or map.
func (c *textCompiler) list(op *textOp) (err error) {
	t := op.typ
	if op.banned == inElement || op.banned == inMapKey {
		return refuse(op.path, t, "is a list within a list"+textAdvice)
	}
	op.elemSize = t.Elem().Size()
	if op.elem, err = c.element(t.Elem(), op.path+"[]", inElement); err != nil {
		return err
	}
	switch t.Kind() {
	case reflect.Array:
		op.code = textArray
	case reflect.Slice:
		op.code = textSlice
	default:
		op.code = textMap
		if op.key, err = c.element(t.Key(), op.path+"[key]", inMapKey); err != nil {
			return err
		}
		// Keys with no order of their own leave this nil, and are sorted as text.
		if order, err := keyPlanOf(t.Key(), ""); err == nil {
			op.order = order
		}
	}
	return nil
}

func (c *textCompiler) element(t reflect.Type, path, banned string) (textPlan, error) {
	plan, err := c.plan(t, path, banned)
	if err == nil && plan.columns() > 1 {
		err = refuse(path, t, "has several fields, but stands in a list"+textAdvice)
	}
	return plan, err
}
