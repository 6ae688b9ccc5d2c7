// Server prices orders that it gets as JSON, on a loopback port whose address it prints.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
)

type line struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Cents int    `json:"cents"`
}

type order struct {
	Lines []line `json:"lines"`
	Total int    `json:"total"`
}

func price(w http.ResponseWriter, r *http.Request) {
	var o order
	if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for _, l := range o.Lines {
		o.Total += l.Count * l.Cents
	}
	w.Header().Set("Content-Type", "application/json")
	json.NewEncoder(w).Encode(o) // It fails only if the client has gone.
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	log.Fatal(http.Serve(listener, http.HandlerFunc(price)))
}
