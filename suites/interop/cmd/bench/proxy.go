//go:build unix

package main

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// proxy makes a loopback server seem a round trip away. It holds every byte for half of that
// in each direction, and a new connection for a whole one more, as the TCP handshake would.
type proxy struct {
	net.Listener
	connections atomic.Int64
}

func startProxy(target string, roundTrip time.Duration) (*proxy, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	p := &proxy{Listener: listener}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			p.connections.Add(1)
			go relay(near, target, roundTrip)
		}
	}()
	return p, nil
}

func relay(near net.Conn, target string, roundTrip time.Duration) {
	defer near.Close()
	time.Sleep(roundTrip)
	far, err := net.Dial("tcp", target)
	if err != nil {
		return // the client sees its connection end
	}
	defer far.Close()
	var both sync.WaitGroup
	both.Go(func() { copyLate(far, near, roundTrip/2) })
	both.Go(func() { copyLate(near, far, roundTrip/2) })
	both.Wait()
}

// copyLate keeps reading while earlier bytes wait, so it adds latency and limits no bandwidth.
func copyLate(to, from net.Conn, delay time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan chunk, 1024)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			inFlight <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
			if err != nil {
				return
			}
		}
	}()
	for c := range inFlight {
		time.Sleep(time.Until(c.due))
		_, _ = to.Write(c.data) // if that end has gone, the other direction says so
	}
	_ = to.(*net.TCPConn).CloseWrite()
}
