export type SchemeName =
  | 'utilia'
  | 'fullclass'
  | 'stripe'
  | 'standard-webhooks'
  | 'github'
  | 'slack'
  | 'shopify'
  | 'paddle';
