//go:build linux

// Goroutines make progress past tight loops, blocking calls, locked threads, timers, sockets and signals.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

func tightLoops() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stop atomic.Bool
	var group sync.WaitGroup
	var intact atomic.Int32
	for i := range 3 {
		group.Go(func() {
			kept := fmt.Sprint("kept", i)
			for !stop.Load() {
			}
			if kept == fmt.Sprint("kept", i) {
				intact.Add(1)
			}
		})
	}
	for range 3 {
		time.Sleep(time.Millisecond)
		runtime.GC()
	}
	stop.Store(true)
	group.Wait()
	fmt.Println("tight loops", intact.Load())
}

func blockingCall() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var fds [2]int
	syscall.Pipe(fds[:])
	go syscall.Write(fds[1], []byte("handed off"))
	var buf [16]byte
	n, _ := syscall.Read(fds[0], buf[:])
	fmt.Println(string(buf[:n]))
}

func lockedThreads() {
	same := make(chan bool)
	for range 20 {
		go func() {
			runtime.LockOSThread()
			id := syscall.Gettid()
			time.Sleep(time.Millisecond)
			same <- id == syscall.Gettid()
		}()
	}
	all := true
	for range 20 {
		all = <-same && all
	}
	fmt.Println("locked", all)
}

func pingPongOnLockedThreads() {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var stop atomic.Bool
	ping, pong := make(chan int), make(chan int)
	go func() {
		runtime.LockOSThread()
		for range ping {
			pong <- 0
		}
	}()
	go stop.Store(true)
	for !stop.Load() {
		ping <- 0
		<-pong
	}
	close(ping)
	fmt.Println("ping-pong ends")
}

// A thread's priority passes to those that it makes.
func lockedStateStaysPrivate() {
	priority := func() int {
		value, _ := syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid())
		return value
	}
	usual := priority()
	var changed atomic.Int32
	var group sync.WaitGroup
	group.Go(func() {
		runtime.LockOSThread()
		syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), 19)
		for range 20 {
			group.Go(func() {
				if priority() != usual {
					changed.Add(1)
				}
				syscall.Nanosleep(&syscall.Timespec{Nsec: 50e6}, nil)
			})
			time.Sleep(time.Millisecond)
		}
	})
	group.Wait()
	fmt.Println("inherited", changed.Load())
}

func contention() {
	var lock sync.Mutex
	var group sync.WaitGroup
	a, b := make(chan int), make(chan int, 4)
	total := 0
	for range 8 {
		group.Go(func() {
			for i := range 3000 {
				select {
				case a <- i:
				case b <- i:
				}
			}
		})
		group.Go(func() {
			for range 3000 {
				var n int
				select {
				case n = <-b:
				case n = <-a:
				}
				lock.Lock()
				total += n
				lock.Unlock()
			}
		})
	}
	group.Wait()
	fmt.Println("contention", total)
}

func timers() {
	order := make(chan int, 3)
	for _, n := range []int{3, 1, 2} {
		time.AfterFunc(time.Duration(n)*30*time.Millisecond, func() { order <- n })
	}
	stale := time.NewTimer(time.Nanosecond)
	fmt.Println("timers", <-order+<-order+<-order, stale.Reset(time.Hour), len(stale.C), stale.Stop(), stale.Stop())
}

func sockets() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go func() {
		conn, _ := listener.Accept()
		io.Copy(conn, conn)
		conn.Close()
	}()
	conn, _ := net.Dial("tcp", listener.Addr().String())
	conn.SetReadDeadline(time.Now().Add(5 * time.Millisecond))
	_, err = conn.Read(make([]byte, 1))
	conn.SetReadDeadline(time.Time{})
	go func() {
		conn.Write(make([]byte, 4<<20))
		conn.(*net.TCPConn).CloseWrite()
	}()
	n, _ := io.Copy(io.Discard, conn)
	fmt.Println("sockets", os.IsTimeout(err), n)
}

func signals() {
	arrived := make(chan os.Signal, 1)
	signal.Notify(arrived, syscall.SIGUSR1)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	fmt.Println(<-arrived)
}

func main() {
	tightLoops()
	blockingCall()
	lockedThreads()
	pingPongOnLockedThreads()
	lockedStateStaysPrivate()
	contention()
	timers()
	sockets()
	signals()
}
