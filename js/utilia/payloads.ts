// The payloads that utilia-sdk describes. __test__/slow/python compares every field with its models.
// Times are ISO 8601 text. A field is optional wherever that SDK accepts its absence.

/** UTILIA adds fields, so one that is not listed here can still be read, as `unknown`. */
interface Open {
  [field: string]: unknown;
}

interface Subscription extends Open {
  subscriptionId: string;
  externalUserId: string;
  name: string;
  status: string;
  periodAmountCents: number;
  currency: string;
}

interface Charge extends Open {
  /** `null` for a charge that your app started itself. */
  scheduledChargeId?: string | null;
  invoiceId: string;
  invoiceNumber: string;
  externalUserId: string;
  subscriptionId?: string | null;
  amountCents: number;
  currency: string;
}

interface Mandate extends Open {
  mandateId: string;
  clientId: string;
  scope:
    | 'SINGLE_INVOICE'
    | 'PER_INVOICE_OPT_IN'
    | 'SCHEDULED_INVOICE'
    | 'RECURRING'
    | 'RECURRING_SUBSCRIPTION';
}

interface Reminder extends Open {
  invoice: {
    id: string;
    invoiceNumber: string;
    displayNumber?: string | null;
    status: string;
    totalAmount: number;
    paidAmount: number;
    currency: string;
    issueDate: string;
    dueDate?: string | null;
  };
  externalUser: { externalId?: string | null };
}

/** A company's subscription to your paid catalogue app. */
interface AppSubscription extends Open {
  occurredAt: string;
  subscription: {
    id: string;
    status: string;
    accessAllowed: boolean;
    plan: { key: string; name: string };
    interval: string;
    /** Before tax. */
    priceCents: number;
    currency?: string;
    trialEndsAt?: string | null;
    currentPeriodStart?: string | null;
    currentPeriodEnd?: string | null;
    cancelAtPeriodEnd?: boolean;
    pendingChange?: { planKey: string; interval: string; effectiveAt?: string | null } | null;
    pauseReason?: string | null;
    endedAt?: string | null;
    endedReason?: string | null;
    simulated?: boolean;
  };
  previous?: { status: string; planKey: string; interval: string } | null;
  reason?: string | null;
  endsAt?: string | null;
  effectiveAt?: string | null;
  refund?: { amountCents: number; full: boolean } | null;
  /** No money moved: a test company made the purchase. */
  simulated?: boolean;
}

/** The `data` of each event whose fields UTILIA has published. */
export interface UtiliaPayloads {
  APP_SUBSCRIPTION_CANCELED: AppSubscription;
  APP_SUBSCRIPTION_CHANGED: AppSubscription;
  APP_SUBSCRIPTION_ENDED: AppSubscription;
  APP_SUBSCRIPTION_PAST_DUE: AppSubscription;
  APP_SUBSCRIPTION_PAUSED: AppSubscription;
  APP_SUBSCRIPTION_PRICE_CHANGE_SCHEDULED: AppSubscription;
  APP_SUBSCRIPTION_REACTIVATED: AppSubscription;
  APP_SUBSCRIPTION_REFUNDED: AppSubscription;
  APP_SUBSCRIPTION_RENEWED: AppSubscription;
  APP_SUBSCRIPTION_RESUMED: AppSubscription;
  APP_SUBSCRIPTION_STARTED: AppSubscription;
  APP_SUBSCRIPTION_TRIAL_ENDING: AppSubscription;

  CHARGE_CANCELLED: Charge & { cancelledAt: string; cancelledBy: string; reason?: string | null };
  CHARGE_FAILED: Charge & {
    paymentIntentId?: string | null;
    failedAt: string;
    attemptNumber: number;
    failureCode?: string | null;
    failureMessage?: string | null;
    willRetry: boolean;
  };
  CHARGE_REQUIRES_ACTION: Charge & {
    paymentIntentId: string;
    /** `null` for a scheduled charge. */
    publicUrl?: string | null;
    publicLinkAvailable: boolean;
    expiresAt: string;
  };
  CHARGE_RETRIES_EXHAUSTED: Charge & {
    exhaustedAt: string;
    totalAttempts: number;
    lastFailureCode?: string | null;
    subscriptionPaused: boolean;
  };
  CHARGE_RETRY_SCHEDULED: Charge & {
    nextRetryAt: string;
    attemptNumber: number;
    attemptsRemaining: number;
  };
  CHARGE_SCHEDULED: Charge & { scheduledAt: string; cancellableUntil: string };
  CHARGE_STARTED: Charge & { startedAt: string; attemptNumber: number };
  CHARGE_SUCCEEDED: Charge & {
    paymentIntentId: string;
    succeededAt: string;
    invoiceFullyPaid: boolean;
  };

  INVOICE_REMINDER_SENT: Reminder & {
    reminder: {
      channel: 'EMAIL' | 'WHATSAPP';
      stepKind?: 'BEFORE_DUE' | 'ON_DUE' | 'AFTER_DUE' | null;
      tone?: 'FRIENDLY' | 'NEUTRAL' | 'FIRM' | null;
      occurrence?: number | null;
      plannedDate: string;
      sentAt: string;
      sentCount: number;
      manual: boolean;
      fallbackFromWhatsApp: boolean;
    };
  };
  INVOICE_REMINDER_STATE_CHANGED: Reminder & {
    reminders: {
      change: 'PAUSED' | 'RESUMED' | 'PROMISED' | 'STOPPED' | 'ESCALATED';
      reason?: string | null;
      pausedUntil?: string | null;
      promisedPaymentDate?: string | null;
      promisedAmount?: string | null;
    };
  };

  PAYMENT_AUTHORIZATION_CONSUMED: Open & {
    authorizationId: string;
    externalUserId: string;
    scope: string;
    invoiceId: string;
    consumedAt: string;
  };
  PAYMENT_AUTHORIZATION_GRANTED: Mandate & {
    paymentMethod: {
      id: string;
      brand?: string | null;
      last4?: string | null;
      expMonth?: number | null;
      expYear?: number | null;
    };
    consent: {
      version: string;
      ipAddress?: string | null;
      userAgent?: string | null;
      signedAt: string;
    };
    linkedSubscriptionIds?: string[];
    source?:
      | 'PORTAL_ADD_CARD'
      | 'PORTAL_PAY_INVOICE'
      | 'PORTAL_SUBSCRIPTION'
      | 'PUBLIC_SETUP_INTENT'
      | 'STAFF_DASHBOARD'
      | 'OTHER'
      | null;
  };
  PAYMENT_AUTHORIZATION_REVOKED: Mandate & {
    revokedBy: 'PORTAL_USER' | 'STAFF' | 'SYSTEM_PAYMENT_METHOD_EXPIRED' | 'SYSTEM_OTHER';
    revokedAt: string;
    revocationReason:
      | 'USER_REVOKED'
      | 'STAFF_REVOKED'
      | 'PAYMENT_METHOD_EXPIRED'
      | 'PAYMENT_METHOD_DETACHED'
      | 'OTHER';
    affectedSubscriptionIds?: string[];
  };
  PAYMENT_METHOD_EXPIRING: Open & {
    paymentMethodId: string;
    externalUserId: string;
    brand: string;
    last4: string;
    expMonth: number;
    expYear: number;
    affectedSubscriptionIds?: string[];
    affectedScheduledChargeIds?: string[];
  };

  SUBSCRIPTION_CANCELLED: Subscription & { cancelledAt: string; reason?: string | null };
  SUBSCRIPTION_COMPLETED: Subscription & { completedAt: string; invoiceCount: number };
  SUBSCRIPTION_CREATED: Subscription & {
    frequency: string;
    chargeMode: string;
    startDate: string;
    nextInvoiceDate?: string | null;
  };
  SUBSCRIPTION_INVOICE_GENERATED: Subscription & {
    invoiceId: string;
    invoiceNumber: string;
    amountCents: number;
    dueDate?: string | null;
    emailSent: boolean;
  };
  SUBSCRIPTION_PAUSED: Subscription & { pausedAt: string; reason?: string | null };
  SUBSCRIPTION_PAYMENT_AUTHORIZATION_PENDING: Subscription & {
    nextInvoiceDate?: string | null;
    reason: string;
  };
  SUBSCRIPTION_RESUMED: Subscription & { resumedAt: string; nextInvoiceDate?: string | null };
  SUBSCRIPTION_UPDATED: Subscription & {
    changes?: { field: string; from?: unknown; to?: unknown }[];
  };
}
