package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

const (
	notificationChannel = "explorer"
	postgresConnections = 16
	connectTimeout      = 5 * time.Second
	reconnectDelay      = 250 * time.Millisecond
)

// postgresListener passes other replicas' notifications on to this one's watchers.
type postgresListener struct {
	config   *pgx.ConnConfig
	watchers *watchers
	stop     context.CancelFunc
	stopped  chan struct{}
}

func openPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	// Replicas that start together take turns at migrating, trying each second for five minutes.
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if err := migrate(ctx, db, goose.DialectPostgres, goose.WithSessionLocker(locker)); err != nil {
		db.Close()
		return nil, err
	}
	listening, stop := context.WithCancel(context.WithoutCancel(ctx))
	listener := &postgresListener{config: config, watchers: newWatchers(), stop: stop, stopped: make(chan struct{})}
	go listener.run(listening)
	return &Store{reader: db, writer: db, backend: listener, watchers: listener.watchers}, nil
}

func (l *postgresListener) run(ctx context.Context) {
	defer close(l.stopped)
	for ctx.Err() == nil {
		l.listen(ctx)
		select {
		case <-ctx.Done():
		case <-time.After(reconnectDelay):
		}
	}
}

// listen returns when the connection fails. Queries report such a fault; here it only calls for another try.
func (l *postgresListener) listen(ctx context.Context) {
	conn, err := pgx.ConnectConfig(ctx, l.config)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "LISTEN "+notificationChannel); err != nil {
		return
	}
	l.watchers.wakeAll() // Anything may have changed while nobody listened.
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return
		}
		l.watchers.wake(notification.Payload)
	}
}

func postgresIsFull(err error) bool {
	const diskFull = "53100"
	fault, ok := errors.AsType[*pgconn.PgError](err)
	return ok && fault.Code == diskFull
}

func (*postgresListener) intact() error { return nil }

func (*postgresListener) announce(ctx context.Context, tx *sql.Tx, topic string) error {
	_, err := tx.ExecContext(ctx, `SELECT pg_notify($1, $2)`, notificationChannel, topic)
	return err
}

func (l *postgresListener) close() {
	l.stop()
	<-l.stopped
}
