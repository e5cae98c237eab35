package bucket

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"strings"

	"gocloud.dev/gcerrors"
)

// A failure is a service's error, fit to be shown.
type failure struct {
	text  string
	cause error
	kind  error // fs.ErrNotExist, fs.ErrPermission or nil
}

func (f *failure) Error() string        { return f.text }
func (f *failure) Unwrap() error        { return f.cause }
func (f *failure) Is(target error) bool { return target == f.kind }

// explain names the path, and gives err the meaning that package fs has for it.
func (b *bucket) explain(op, path string, err error) error {
	if err == nil {
		return nil
	}
	f := &failure{cause: err}
	switch gcerrors.Code(err) {
	case gcerrors.NotFound:
		f.kind = fs.ErrNotExist
	case gcerrors.PermissionDenied:
		f.kind = fs.ErrPermission
	}
	if wrapper, ok := err.(interface{ Unwrap() []error }); ok && strings.HasPrefix(err.Error(), "blob") {
		f.cause = cmp.Or(wrapper.Unwrap()[0], err) // gocloud.dev's wrapper only repeats the key
	}
	if b.service.Explain != nil {
		f.cause = b.service.Explain(f.cause)
	}
	f.text = f.cause.Error()
	// A request's query may be a credential, as Azure's shared access signature is.
	if request, ok := errors.AsType[*url.Error](err); ok {
		if _, query, _ := strings.Cut(request.URL, "?"); query != "" {
			f.text = strings.ReplaceAll(f.text, "?"+query, "")
		}
	}
	// A missing file of credentials must not pass for a missing object.
	if f.kind == nil && errors.Is(f.cause, fs.ErrNotExist) {
		f.cause = nil
	}
	return &fs.PathError{Op: op, Path: path, Err: f}
}

// listError never says that a file is missing: what a listing does not find is
// the bucket, or the service.
func (b *bucket) listError(dir string, err error) error {
	err = b.explain("list", dir, err)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New(err.Error())
	}
	return err
}
