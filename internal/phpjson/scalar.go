package phpjson

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"time"
)

// text returns what a string says, or else raw. It is good until the next call.
func (d *decoder) text(raw []byte) []byte {
	if raw[0] == '"' {
		return unquoteInto(&d.scratch, raw)
	}
	return raw
}

// numeral is text without the spaces that PHP allows around a number.
func (d *decoder) numeral(raw []byte) []byte { return bytes.TrimSpace(d.text(raw)) }

func isStringOrNumber(raw []byte) bool { return raw[0] == '"' || raw[0] == '-' || isDigit(raw[0]) }

func (d *decoder) readString(p *plan, v reflect.Value) error {
	var text []byte
	if d.peek() == '"' {
		text = d.readText(&d.scratch)
	} else if text = d.value(); !isStringOrNumber(text) {
		return setEmpty(text, p, v)
	}
	d.spend(uintptr(len(text)))
	v.SetString(string(text))
	return nil
}

func (d *decoder) readBool(p *plan, v reflect.Value) error {
	raw := d.value()
	text := d.numeral(raw)
	digits, _ := wholeNumber(text)
	switch {
	case string(digits) == "1" || bytes.EqualFold(text, []byte("true")):
		v.SetBool(true)
	case string(digits) == "0" || bytes.EqualFold(text, []byte("false")):
		v.SetBool(false)
	default:
		return setEmpty(raw, p, v)
	}
	return nil
}

func (d *decoder) readInteger(p *plan, v reflect.Value) error {
	raw := d.value()
	if digits, ok := wholeNumber(d.numeral(raw)); !ok || !setInteger(v, digits) {
		return setEmpty(raw, p, v)
	}
	return nil
}

// setInteger sets v if it is an integer with room for digits.
func setInteger(v reflect.Value, digits []byte) bool {
	if v.CanInt() {
		if n, err := strconv.ParseInt(string(digits), 10, 64); err == nil && !v.OverflowInt(n) {
			v.SetInt(n)
			return true
		}
	} else if v.CanUint() {
		if n, err := strconv.ParseUint(string(digits), 10, 64); err == nil && !v.OverflowUint(n) {
			v.SetUint(n)
			return true
		}
	}
	return false
}

// isDecimal rules out what strconv reads and PHP does not: NaN, Inf, hex and 1_000.
func isDecimal(text []byte) bool { return len(bytes.TrimLeft(text, "0123456789+-.eE")) == 0 }

// wholeNumber rewrites a numeral such as 12.0 or 1.2e3 as an integer, if it is
// one. It moves digits, because going through a float would round large ids.
func wholeNumber(text []byte) ([]byte, bool) {
	if isIndex(text) {
		return text, true
	}
	if len(text) == 0 || !isDecimal(text) {
		return nil, false
	}
	var whole []byte
	if text[0] == '-' {
		whole = append(whole, '-')
	}
	if text[0] == '-' || text[0] == '+' {
		text = text[1:]
	}
	zeros := 0
	if e := bytes.IndexAny(text, "eE"); e >= 0 {
		exponent, err := strconv.ParseInt(string(text[e+1:]), 10, 16)
		if err != nil {
			return nil, false
		}
		text, zeros = text[:e], int(exponent)
	}
	integer, fraction, _ := bytes.Cut(text, []byte("."))
	digits := append(bytes.Clone(integer), fraction...)
	if !isIndex(digits) {
		return nil, false
	}
	digits = bytes.TrimLeft(digits, "0")
	significant := bytes.TrimRight(digits, "0")
	if len(significant) == 0 {
		return []byte("0"), true
	}
	zeros += len(digits) - len(significant) - len(fraction)
	const uint64Digits = 20
	if zeros < 0 || zeros > uint64Digits {
		return nil, false
	}
	return append(append(whole, significant...), bytes.Repeat([]byte("0"), zeros)...), true
}

func (d *decoder) readFloat(p *plan, v reflect.Value) error {
	raw := d.value()
	if text := d.numeral(raw); isDecimal(text) {
		if number, err := strconv.ParseFloat(string(text), p.typ.Bits()); err == nil {
			v.SetFloat(number)
			return nil
		}
	}
	return setEmpty(raw, p, v)
}

func (d *decoder) readNumberText(p *plan, v reflect.Value) error {
	raw := d.value()
	text := d.numeral(raw)
	if !isDecimal(text) || checkSyntax(text) != nil {
		return setEmpty(raw, p, v)
	}
	v.SetString(string(text))
	return nil
}

func (d *decoder) readRaw(_ *plan, v reflect.Value) error {
	raw := d.value()
	d.spend(uintptr(max(len(raw), 8)))
	v.SetBytes(bytes.Clone(raw))
	return nil
}

// Methods get a copy: the body may be shared with a cache and other callers.

func (d *decoder) readByJSONMethod(p *plan, v reflect.Value) error {
	raw := d.value()
	if p.methodEntry > 0 && (raw[0] == '[' || raw[0] == '{') {
		d.left -= methodCost(raw, int64(p.methodEntry))
	}
	if !d.spend(uintptr(len(raw))) {
		return nil
	}
	return methodResult(v.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(bytes.Clone(raw)), raw, p, v)
}

func (d *decoder) readByTextMethod(p *plan, v reflect.Value) error {
	raw := d.value()
	if !isStringOrNumber(raw) {
		return setEmpty(raw, p, v)
	}
	text := bytes.Clone(d.text(raw))
	return methodResult(v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text), raw, p, v)
}

// methodResult forgives a method for not knowing PHP's spellings of nothing.
func methodResult(err error, raw []byte, p *plan, v reflect.Value) error {
	switch {
	case err == nil:
		return nil
	case isEmpty(raw) || isUnsetDate(raw):
		v.SetZero()
		return errUnset
	}
	return &mismatch{found: describe(raw), want: p.typ, cause: err}
}

// isUnsetDate recognises MySQL's zero date, and the day PHP takes it for.
func isUnsetDate(raw []byte) bool {
	return hasPrefix(raw, `"0000-00-00`) || hasPrefix(raw, `"-0001-11-`) || hasPrefix(raw, `"-001-11-`)
}

func (d *decoder) readTime(p *plan, v reflect.Value) error {
	raw := d.value()
	if raw[0] == 'n' {
		return errUnset
	}
	if isEmpty(raw) || isUnsetDate(raw) {
		v.SetZero()
		return errUnset
	}
	text := []byte(string(d.text(raw)))
	if n := len(time.DateOnly); len(text) > n && text[n] == ' ' {
		text[n] = 'T' // MySQL's form, which plugins pass on
	}
	var t time.Time
	if t.UnmarshalText(text) != nil {
		if t.UnmarshalText(append(text, 'Z')) != nil {
			return setEmpty(raw, p, v)
		}
		if name := d.memberName(); !hasSuffix(name, "_gmt") && !hasSuffix(name, "Gmt") {
			return errNoZone
		}
	}
	*v.Addr().Interface().(*time.Time) = t
	return nil
}
