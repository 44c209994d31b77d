package probe

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// IsSuccess reports whether the reply is a final result that does not say isError.
func (r Reply) IsSuccess() bool {
	failed := r.Result().Get("isError")
	return r.Result() != nil && (failed == nil || failed == any(false)) && !r.AsksForInput()
}

// IsError reports whether the reply is a protocol error.
func (r Reply) IsError() bool { return r.Response != nil && r.Response.IsError() }

// AsksForInput reports whether the reply is a result that asks for a retry.
func (r Reply) AsksForInput() bool { return r.Result().Text("resultType") == "input_required" }

// WantsTasks reports whether the reply refuses a client for lack of the Tasks extension.
func (r Reply) WantsTasks() bool {
	return r.ErrorCode() == protocol.CodeMissingCapability && r.Response.Body.Has("error", "data", "requiredCapabilities", "extensions", protocol.ExtensionTasks)
}

// IsUnknownMethod reports whether the reply is the error "method not found".
func (r Reply) IsUnknownMethod() bool { return r.ErrorCode() == protocol.CodeMethodNotFound }

// IsServed reports whether an HTTP request got a 2xx status, and no error.
func (r Reply) IsServed() bool { return r.Status/100 == 2 && !r.IsError() }

// SameErrorCode reports whether two replies have the same error code, or none.
func SameErrorCode(a, b Reply) bool {
	return a.Response.HasErrorCode() == b.Response.HasErrorCode() && a.ErrorCode() == b.ErrorCode()
}

// Offers reports whether the reply is a discovery result that lists revision.
func (r Reply) Offers(revision protocol.Revision) bool {
	return slices.Contains(r.Response.Result().Array("supportedVersions"), any(string(revision)))
}

// OffersModern reports whether the reply refuses a version, and names 2026-07-28 as one to use.
func (r Reply) OffersModern() bool {
	return r.ErrorCode() == protocol.CodeUnsupportedVersion &&
		slices.Contains(r.Response.Body.Array("error", "data", "supported"), any(string(protocol.LatestModern)))
}

// IsOutage reports whether the reply says only that the server cannot serve anything just now.
func (r Reply) IsOutage() bool {
	return errors.Is(r.Err, ErrRateLimited) || r.Status >= http.StatusBadGateway && r.Status <= http.StatusGatewayTimeout
}

// Latency is the time from the request to its response, and zero without one.
func (r Reply) Latency() time.Duration {
	if r.Response == nil {
		return 0
	}
	return r.Response.Frame.At - r.Exchange.Request.At
}
